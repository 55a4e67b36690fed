find_package(inja REQUIRED)

vitreo_layer(eval .)
target_link_libraries(vitreo_eval PUBLIC vitreo_data PRIVATE pantor::inja OpenSSL::Crypto utf8proc::utf8proc)
target_precompile_headers(vitreo_eval REUSE_FROM vitreo_common)
