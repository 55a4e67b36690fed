#include "data/video/still_reader.h"
#include "data/video/video_files.h"
#include "data/video/video_reader.h"
#include "data/video/video_writer.h"
#include "tests/support/media.h"

namespace vitreo {
namespace {

using testing::ElementsAre;

const std::string kH264 = " -c:v libx264 -pix_fmt yuv420p ";

class Video : public testing::Test {
 protected:
  std::vector<int> numbers(const std::string& name, double fps) const {
    VideoReader reader(scratch / name, {.fps = fps});
    std::vector<int> seen;
    while (const auto frame = reader.next()) seen.push_back(number_on(frame->rgb));
    return seen;
  }

  static std::array<int, 3> colour_at(const VideoFrame& frame, int x, int y) {
    const auto pixel = frame.rgb.subspan(3 * static_cast<size_t>(y * frame.shape.width + x));
    return {pixel[0], pixel[1], pixel[2]};
  }

  Scratch scratch;
};

TEST_F(Video, AnHourInFramesAreStillThoseThatAPlayerShows) {
  ffmpeg(scratch, counting_video("3000/1001", 3605) + kH264 + "-preset superfast long.mp4");
  const std::vector<int> seen = numbers("long.mp4", 0.2);
  ASSERT_GE(seen.size(), 721);
  for (int64_t k = 0; k < std::ssize(seen); ++k) ASSERT_EQ(seen[k], 5 * k * 3000 / 1001) << k;
}

TEST_F(Video, EveryContainerGivesTheSameFramesWhereverItsClockStarts) {
  for (const auto& [options, name] :
       std::map<std::string, std::string>{{kH264, "a.mp4"},
                                          {kH264 + "-output_ts_offset 7", "b.mkv"},
                                          {kH264 + "-output_ts_offset 100", "c.ts"},
                                          {"-c:v mjpeg", "d.avi"},
                                          {kH264 + "-bf 3", "h.avi"},
                                          {"-c:v mpeg2video -bf 2", "i.mpg"},
                                          {"-c:v wmv2", "j.wmv"},
                                          {kH264 + "-bf 2", "k.flv"},
                                          {"-c:v libx264 -pix_fmt yuv420p10le", "e: 10.mov"},
                                          {"-c:v libvpx-vp9", "f.webm"},
                                          {"-c:v libx264", "g.h264"}}) {
    ffmpeg(scratch, fmt::format("{}{} 'file:{}'", counting_video("30", 2), options, name));
    EXPECT_THAT(numbers(name, 3), ElementsAre(0, 10, 20, 30, 40, 50)) << name;
    EXPECT_EQ(numbers(name, 30).size(), 60) << name;
    EXPECT_NEAR(frame_times_s(scratch / name).at(45), 1.5, 0.002) << name;
  }
}

TEST_F(Video, UnevenFrameTimesAreFollowed) {
  ffmpeg(scratch,
         counting_video("10", 3) + "-vf \"select='lt(n,5)+gt(n,21)'\" -fps_mode vfr -bf 0" + kH264 + "uneven.mp4");
  EXPECT_THAT(numbers("uneven.mp4", 2), ElementsAre(0, 4, 4, 4, 4, 25));
}

TEST_F(Video, JoinedRecordingsPlayOn) {
  ffmpeg(scratch, counting_video("10", 2) + kH264 + "part.ts");
  scratch.write("joined.ts", read_bytes(scratch / "part.ts") + read_bytes(scratch / "part.ts"));
  EXPECT_THAT(numbers("joined.ts", 1), ElementsAre(0, 10, 0, 10));
  EXPECT_NEAR(frame_times_s(scratch / "joined.ts").at(30), 3, 1e-3);
  EXPECT_EQ(VideoFiles({scratch / "joined.ts"}, {.fps = 1}).get_sequence_info(0)->frames(), 4);

  const std::string part = read_bytes(scratch / "part.ts");
  scratch.write("holed.ts", part + std::string(size_t{188} * 1000, '\0') + part);
  EXPECT_THAT(numbers("holed.ts", 1), ElementsAre(0, 10, 0, 10));
}

TEST_F(Video, ShortAndSlowClipsGiveTheFramesThatTheyHave) {
  ffmpeg(scratch, counting_video("25", 0.04) + kH264 + "one.mp4");
  EXPECT_THAT(numbers("one.mp4", 5), ElementsAre(0));
  ffmpeg(scratch, counting_video("2", 1) + kH264 + "slow.mp4");
  EXPECT_THAT(numbers("slow.mp4", 5), ElementsAre(0, 0, 0, 1, 1));
}

TEST_F(Video, PicturesAreUprightWithSquarePixelsAndTrueColours) {
  const std::string marked = "-f lavfi -i 'color=0x2060c0:s=75x41:d=0.2,format=rgb24,drawbox=0:0:20:20:0xe02020:fill' ";
  ffmpeg(scratch, marked + "-vf scale=75:41:out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv444p10le odd.mp4");
  for (const std::string turn : {"rotation 0", "rotation 90", "rotation 180", "rotation 270", "hflip"}) {
    ffmpeg(scratch, "-display_" + turn + " -i odd.mp4 -c copy turned.mp4");
    ffmpeg(scratch, "-i turned.mp4 -frames 1 -pix_fmt rgb24 -f rawvideo shown.rgb");
    const std::string shown = read_bytes(scratch / "shown.rgb");
    VideoReader reader(scratch / "turned.mp4", {});
    const VideoFrame frame = reader.next().value();
    EXPECT_EQ(frame.shape.width, turn.ends_with("90") || turn.ends_with("270") ? 41 : 75);
    ASSERT_EQ(frame.rgb.size(), shown.size());
    for (size_t i = 0; i < shown.size(); ++i) ASSERT_NEAR(frame.rgb[i], static_cast<uint8_t>(shown[i]), 3) << turn;
  }
  ffmpeg(scratch, "-f lavfi -i color=s=60x40:d=0.2,setsar=4/3 wide.mp4");
  EXPECT_EQ(VideoReader(scratch / "wide.mp4", {.short_side_px = 20}).shape(), (ImageShape{40, 20, 3}));
}

/// Three frames lit to the edges, and then a disc of each radius with writing beside and across it.
void write_discs(const fs::path& path, const std::vector<int>& radii) {
  VideoWriter writer(path, 320, 200, 5);
  for (size_t frame = 0; frame < 3 + radii.size(); ++frame) {
    std::vector<uint8_t> rgb;
    for (int y = 0; y < 200; ++y) {
      for (int x = 0; x < 320; ++x) {
        const bool lit = frame < 3 || std::hypot(x - 180, y - 95) < radii[frame - 3];
        const bool writing =
            frame >= 3 && x % 6 < 3 && ((y > 160 && y < 170 && x > 40 && x < 220) || (y < 20 && x < 50));
        const auto colour = writing ? std::array{255, 255, 255} : lit ? std::array{200, 90, 30} : std::array{4, 4, 4};
        rgb.append_range(colour);
      }
    }
    writer.add(rgb);
  }
  writer.finish();
}

TEST_F(Video, TheDiscIsKeptAndWritingIsNot) {
  write_discs(scratch / "disc.mp4", std::vector(7, 80));
  VideoReader reader(scratch / "disc.mp4", {.crop = Crop::disc});
  EXPECT_NEAR(reader.shape().width, 160, 5);
  EXPECT_EQ(reader.shape().height, reader.shape().width);
  while (const auto frame = reader.next()) {
    for (const auto& [x, y] : {std::pair{8, 80}, {152, 80}, {80, 8}}) EXPECT_GT(colour_at(*frame, x, y)[0], 150);
    EXPECT_THAT(colour_at(*frame, 5, 5), ElementsAre(0, 0, 0));
    for (size_t blue = 2; blue < frame->rgb.size(); blue += 3) ASSERT_LT(frame->rgb[blue], 150);
  }
}

TEST_F(Video, TheDiscIsFoundBesideALargerPanelThatTouchesIt) {
  for (const int panel_x : {170, 150}) {
    ffmpeg(scratch, fmt::format("-f lavfi -i \"color=s=320x180:d=1:r=5,format=gray,"
                                "geq='if(lt(hypot(X-85,Y-90),70),150,60*gte(X,{}))'\" panel.mp4",
                                panel_x));
    const VideoReader reader(scratch / "panel.mp4", {.crop = Crop::disc});
    EXPECT_NEAR(reader.shape().width, 140, 5) << panel_x;
    EXPECT_NEAR(reader.shape().height, 140, 5) << panel_x;
  }
}

TEST_F(Video, ARectangleIsCroppedOrRefused) {
  ffmpeg(scratch, "-f lavfi -i 'color=s=100x60:d=0.2,drawbox=40:10:30:20:white:fill' box.mp4");
  VideoReader reader(scratch / "box.mp4", {.crop = parse_crop("42,12,26,16")});
  const VideoFrame frame = reader.next().value();
  EXPECT_EQ(frame.shape, (ImageShape{26, 16, 3}));
  EXPECT_GT(std::ranges::min(frame.rgb), 220);
  EXPECT_THAT(refusal([&] { VideoReader(scratch / "box.mp4", {.crop = parse_crop("90,0,20,20")}); }),
              HasSubstr("does not fit"));
  EXPECT_THAT(refusal([] { parse_crop("1,2,3"); }), HasSubstr("X,Y,WIDTH,HEIGHT"));
}

TEST_F(Video, InterlacedVideoGivesItsFirstField) {
  const std::string bar =
      "-f lavfi -i \"color=s=128x32:r=50:d=1,format=gray,geq='255*between(X,8*mod(N,10),8*mod(N,10)+7)'\" ";
  for (const std::string options : {"-vf interlace=tff:0 -flags +ilme+ildct -c:v mpeg2video -q:v 2 -f mpegts",
                                    "-vf interlace=bff:0 -c:v ffv1 -f matroska"}) {
    ffmpeg(scratch, bar + options + " fields.bin");
    VideoReader reader(scratch / "fields.bin", {});
    while (const auto frame = reader.next()) {
      for (const int y : {14, 15}) {
        EXPECT_GT(colour_at(*frame, 4, y)[0], 200) << options;
        EXPECT_LT(colour_at(*frame, 12, y)[0], 50) << options;
      }
    }
  }
}

TEST_F(Video, HdrGivesStandardRangeLevels) {
  // ITU-R BT.2408 puts 18% grey at 38% of the signal in both. With a gamma of 2.4, 26 of 203 cd/m² is level 108.
  for (const char* transfer : {"smpte2084", "arib-std-b67"}) {
    ffmpeg(scratch, fmt::format("-f lavfi -i color=s=16x16:d=0.2,format=yuv420p10le,lutyuv=y=397:u=512:v=512,setparams="
                                "color_primaries=bt2020:color_trc={}:colorspace=bt2020nc:range=tv -c:v ffv1 hdr.mkv",
                                transfer));
    VideoReader reader(scratch / "hdr.mkv", {});
    EXPECT_NEAR(colour_at(reader.next().value(), 8, 8)[1], 108, 4) << transfer;
  }
}

TEST_F(Video, StereoGivesTheLeftViewAtItsOwnAspectRatio) {
  struct Case {
    std::string filter, output;
    StereoLayout layout = StereoLayout::automatic;
  };
  for (const auto& [filter, output, layout] :
       std::vector<Case>{{"[l][r]hstack,scale=64:36", "-x264-params frame-packing=3 a.mp4"},
                         {"[l][r]vstack", "-x264-params frame-packing=4 b.mp4"},
                         {"[r][l]hstack", "-metadata:s:v stereo_mode=right_left c.mkv"},
                         {"[l][r]vstack,scale=64:36", "-metadata:s:v stereo_mode=top_bottom d.mkv"},
                         {"[l][r]hstack", "e.3D.SBS.mp4"},
                         {"[l][r]vstack", "f.mp4", StereoLayout::stacked}}) {
    ffmpeg(scratch,
           fmt::format("-filter_complex 'color=white:64x36:d=0.2[l];color=black:64x36:d=0.2[r];{},setsar=1' {}", filter,
                       output));
    VideoReader reader(scratch / split(output, " ").back(), {.stereo = layout});
    const VideoFrame frame = reader.next().value();
    EXPECT_EQ(frame.shape, (ImageShape{64, 36, 3})) << output;
    EXPECT_GT(colour_at(frame, 56, 30)[0], 230) << output;
  }
}

TEST_F(Video, APreviewOrTitleTrackIsNotTheMainOne) {
  ffmpeg(scratch,
         "-f lavfi -i color=s=32x18:d=2 -f lavfi -i color=s=96x54:d=2 -f lavfi -i color=s=192x108:d=0.04 "
         "-map 0 -map 1 -map 2 tracks.mkv");
  EXPECT_EQ(VideoReader(scratch / "tracks.mkv", {}).shape().width, 96);
}

TEST_F(Video, TwelveBitsInSixteenKeepTheirContrast) {
  ffmpeg(scratch, "-f lavfi -i \"color=s=16x16:d=0.4:r=5,format=gray16le,geq='if(N,4095,1024)'\" -c:v ffv1 deep.mkv");
  ffmpeg(scratch, "-i deep.mkv %d.png");
  VideoReader video(scratch / "deep.mkv", {});
  StillReader stills(list_stills(scratch.path(), 5), {});
  for (const int level : {64, 255}) {
    EXPECT_NEAR(video.next().value().rgb[0], level, 1);
    EXPECT_NEAR(stills.next().value().rgb[0], level, 1);
  }
}

TEST_F(Video, DicomIsRefusedByName) {
  scratch.write("scan", std::string(128, '\0') + "DICM");
  EXPECT_THAT(refusal([&] { numbers("scan", 5); }), HasSubstr("is DICOM"));
}

TEST_F(Video, AnOnlineCropKnowsOnlyThePast) {
  std::vector radii(10, 80);
  radii.resize(50, 50);
  write_discs(scratch / "disc.mp4", radii);
  EXPECT_NEAR(VideoReader(scratch / "disc.mp4", {.crop = Crop::disc}).shape().width, 100, 5);
  VideoReader reader(scratch / "disc.mp4", {.crop = Crop::disc, .online = true});
  std::vector<int> widths;
  while (const auto frame = reader.next()) widths.push_back(frame->shape.width);
  EXPECT_EQ(widths.at(0), 200);
  EXPECT_NEAR(widths.at(12), 160, 5);
  EXPECT_NEAR(widths.back(), 100, 5);
}

TEST_F(Video, WhatIsNoWholeVideoIsRefusedByName) {
  ffmpeg(scratch, counting_video("25", 20) + "-g 5" + kH264 + "-movflags faststart whole.mp4");
  ffmpeg(scratch, "-i whole.mp4 -c copy whole.ts");
  ffmpeg(scratch, "-f lavfi -i sine=d=0.1 sound.mp4");
  const std::string whole = read_bytes(scratch / "whole.mp4");
  scratch.write("cut.mp4", whole.substr(0, whole.size() * 2 / 3));
  ffmpeg(scratch, "-i whole.mp4 -c:v mjpeg whole.avi");
  scratch.write("cut.avi", read_bytes(scratch / "whole.avi").substr(0, fs::file_size(scratch / "whole.avi") / 2));
  ffmpeg(scratch, "-f lavfi -i color=s=60x40:d=0.2,setsar=20 stretched.mp4");
  scratch.write("empty.mp4", "");
  scratch.write("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:20\n#EXTINF:20,\nwhole.ts\n#EXT-X-ENDLIST\n");
  scratch.write("list.mp4", "ffconcat version 1.0\nfile whole.mp4\n");
  for (const auto& [name, cause] : std::map<std::string, std::string>{{"cut.mp4", "breaks off after"},
                                                                      {"cut.avi", "breaks off after"},
                                                                      {"stretched.mp4", "states pixels of 20:1"},
                                                                      {"empty.mp4", "cannot be read as a video"},
                                                                      {"list.m3u8", "cannot be read as a video"},
                                                                      {"list.mp4", "cannot be read as a video"},
                                                                      {"sound.mp4", "has no video track"},
                                                                      {"absent.mp4", "no such file"}}) {
    EXPECT_THAT(refusal([&] { numbers(name, 5); }), HasSubstr(fmt::format("{}: {}", name, cause)));
  }
}

}  // namespace
}  // namespace vitreo
