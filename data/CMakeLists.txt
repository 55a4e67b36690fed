# OpenCV 4, which some CUDA builds of LibTorch need beside them, has the geometry in imgproc.
find_package(OpenCV REQUIRED COMPONENTS core imgproc imgcodecs OPTIONAL_COMPONENTS geometry GLOBAL)
find_package(LibArchive REQUIRED)
find_package(CURL REQUIRED)
pkg_check_modules(FFmpeg REQUIRED IMPORTED_TARGET libavcodec libavfilter libavformat libavutil libswscale libswresample)
pkg_check_modules(FreeXL REQUIRED IMPORTED_TARGET freexl)
find_package(pugixml REQUIRED GLOBAL)
find_package(utf8proc REQUIRED GLOBAL)
pkg_check_modules(Whisper REQUIRED IMPORTED_TARGET whisper)

vitreo_layer(data .)
target_link_libraries(
  vitreo_data
  PUBLIC vitreo_core
  PRIVATE opencv_core opencv_imgproc opencv_imgcodecs $<TARGET_NAME_IF_EXISTS:opencv_geometry> LibArchive::LibArchive PkgConfig::FFmpeg)
target_link_libraries(vitreo_data PRIVATE CURL::libcurl utf8proc::utf8proc PkgConfig::Whisper PkgConfig::FreeXL pugixml::pugixml)
target_precompile_headers(vitreo_data REUSE_FROM vitreo_common)
