#include "sim/render/microscope_pass.h"

#include "sim/render/pyramid.h"
#include "sim/render/recorder_pass.h"
#include "sim/render/sprites.h"
#include "sim/render/view.h"

namespace vitreo {
namespace {

/// The resolve shaders write the levels below this one.
constexpr int kFirstDownsampledLevel = 3;

/// A texel of the coarsest level is about `blur_fraction` of the layer wide, and covers at least 2 by 2 blocks.
Pyramid make_layer_layout(ivec2 size, float blur_fraction) {
  const auto level = static_cast<int>(std::lround(std::log2(blur_fraction * static_cast<float>(size.x))));
  return make_pyramid_layout(size, std::max(level, kFirstDownsampledLevel));
}

std::array<size_t, 3> get_block_group_counts(ivec2 size, size_t view_count) {
  return {gpu::divide_up(size.x, size_t{kBlockSide} * kGroupWidth),
          gpu::divide_up(size.y, size_t{kBlockSide} * kGroupHeight), view_count};
}

}  // namespace

/// The views of one side of one submission.
class MicroscopePass::Submission {
 public:
  Submission(MicroscopePass& pass, gpu::CommandList& commands, std::span<const ResidentFrame> frames,
             const MeshBatch& meshes, Side side)
      : pass_(pass),
        commands_(commands),
        meshes_(meshes),
        size_(frames[0].model->scene.microscope.size.width, frames[0].model->scene.microscope.size.height),
        samples_per_side_(get_samples_per_side({size_.x, size_.y})),
        tool_layer_(make_layer_layout(size_, 0.7F * kMaxBlurFraction)),
        shadow_layer_(make_layer_layout(ivec2(size_.x > 600 ? 512 : 256), 1.0F / 32)),
        translucent_layer_(make_layer_layout(size_, 1.0F / 160)) {
    for (const ResidentFrame& frame : frames) {
      View& view = views_.emplace_back(make_view(frame, side, shadow_layer_.size.x));
      const std::vector<Sprite> sprites = make_sprites(*frame.model, *frame.snapshot, view);
      view.sprites = commands.upload(sprites);
      view.sprite_count = sprites.size();
    }
    add_recorder_inputs(commands, frames, views_);
    views_address_ = commands.upload(views_);
  }

  void record_rgb(Address output) {
    allocate_layers();
    const size_t tool_triangles = meshes_.max_tool_triangles;
    resolve("microscope/resolve_tools.comp", samples_per_side_,
            draw({"microscope/draw_tools.comp", tool_layer_, samples_per_side_, 1, tool_triangles}));
    resolve("microscope/resolve_shadow.comp", 1,
            draw({"microscope/draw_shadow.comp", shadow_layer_, 1, 1, tool_triangles}));
    resolve("microscope/resolve_translucent.comp", 1,
            draw({"microscope/draw_flap.comp", translucent_layer_, 1, 2, meshes_.max_flap_triangles, true}));
    for (const uint is_outside : {0U, 1U}) {
      if (!std::ranges::contains(views_, is_outside, &View::outside)) continue;
      commands_.dispatch({"microscope/shade.comp", {size_.x % 4 == 0, is_outside}},
                         get_block_group_counts(size_, views_.size()),
                         ShadePass{views_address_, output, tool_layer_, translucent_layer_, shadow_layer_});
    }
    record_recorder_artefacts(commands_, views_, views_address_, output, pass_.planes_);
  }

  void record_truth(Address mask_output, gpu::DeviceAddress depth_output) {
    LayerPass ids = draw({"microscope/draw_ids.comp", tool_layer_, samples_per_side_, 1,
                          std::max(meshes_.max_tool_triangles, meshes_.max_flap_triangles), true});
    ids.mask_output = mask_output;
    ids.depth_output = depth_output;
    commands_.dispatch({"microscope/truth.comp", {samples_per_side_, depth_output != 0}},
                       {gpu::divide_up(size_.x, 8), gpu::divide_up(size_.y, 8), views_.size()}, ids);
  }

 private:
  struct DrawCall {
    std::string_view shader;
    Pyramid layer;
    uint samples_per_side;
    size_t words_per_sample;
    size_t max_triangles;
    bool has_small_triangles = false;
  };

  void allocate_layers() {
    const std::array layers = {&tool_layer_, &shadow_layer_, &translucent_layer_};
    size_t byte_count = 0;
    for (const Pyramid* layer : layers) byte_count += get_pyramid_bytes(*layer, views_.size());
    const gpu::BufferRange range = pass_.layers_.reserve(commands_, byte_count);
    commands_.fill_with_zeros(range);
    gpu::DeviceAddress next = range.get_address();
    for (Pyramid* layer : layers) layer->texels = std::exchange(next, next + get_pyramid_bytes(*layer, views_.size()));
  }

  LayerPass draw(const DrawCall& call) {
    const size_t pixel_words = views_.size() * call.layer.size.x * call.layer.size.y * sizeof(uint32_t);
    const size_t sample_bytes = pixel_words * call.samples_per_side * call.samples_per_side * call.words_per_sample;
    const LayerPass pass{views_address_, meshes_.meshes, pass_.samples_.reserve(commands_, sample_bytes).get_address(),
                         pass_.block_flags_.reserve(commands_, pixel_words / kBlockSide / kBlockSide).get_address(),
                         call.layer};
    constexpr uint kScanlineLanes = 8;
    const bool is_serial = pass_.mode_ == RasterizerMode::cpu && !call.has_small_triangles;
    const uint lane_count = pass_.mode_ == RasterizerMode::cpu && call.has_small_triangles ? 1 : kScanlineLanes;
    const size_t group_count = is_serial ? 1 : gpu::divide_up(call.max_triangles * lane_count, kMeshGroupSize);
    commands_.dispatch({call.shader, {call.samples_per_side, is_serial ? lane_count : kMeshGroupSize, lane_count}},
                       {group_count, 1, views_.size()}, pass);
    return pass;
  }

  void resolve(std::string_view shader, uint samples_per_side, const LayerPass& pass) {
    commands_.dispatch({shader, {samples_per_side}}, get_block_group_counts(pass.layer.size, views_.size()), pass);
    generate_mipmaps(commands_, pass.layer, views_.size(), kFirstDownsampledLevel, MipmapRounding::up);
  }

  MicroscopePass& pass_;
  gpu::CommandList& commands_;
  const MeshBatch& meshes_;
  ivec2 size_;
  uint samples_per_side_;
  Pyramid tool_layer_;
  Pyramid shadow_layer_;
  Pyramid translucent_layer_;
  std::vector<View> views_;
  Address views_address_;
};

uint MicroscopePass::get_samples_per_side(Size size) {
  const int side = std::min(size.width, size.height);
  return side >= 600 ? 1 : std::min<uint>(std::bit_ceil(gpu::divide_up(450, side)), 4);
}

void MicroscopePass::record(gpu::CommandList& commands, std::span<const ResidentFrame> frames, const MeshBatch& meshes,
                            Side side, MicroscopeOutputs outputs) {
  const bool has_truth = outputs.mask != 0 || outputs.depth != 0;
  if (outputs.rgb == 0 && !has_truth) return;
  Submission submission(*this, commands, frames, meshes, side);
  if (outputs.rgb != 0) submission.record_rgb(outputs.rgb);
  if (has_truth) submission.record_truth(outputs.mask, outputs.depth);
}

}  // namespace vitreo
