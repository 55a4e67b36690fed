#include "sim/render/mesh_pass.h"

#include "core/error.h"
#include "sim/surgery/viewpoints.h"

namespace vitreo {

static_assert(kClassLightPipe == kClassFirstTool + static_cast<uint>(Instrument::light_pipe));
static_assert(static_cast<uint>(Instrument::trocar) == 6, "stored masks hold these numbers, so a new one goes last");
static_assert(sizeof(ToolModel::Vertex) == 28 && sizeof(Flap::Vertex) == 8 && std::to_underlying(Membrane::erm) == 0,
              "shaders/mesh/pose.comp reads these layouts");

MeshInstance MeshPass::make_tool_instance(const Frame& frame, const PosedTool& posed) {
  constexpr float kUnlimitedMm = 1e3F;
  const SimulationModel& model = *frame.model;
  const Snapshot& snapshot = *frame.snapshot;
  const Tool& tool = posed.tool();
  MeshInstance instance{.vertex_count = static_cast<uint>(tool.model->vertices.size()),
                        .triangle_count = static_cast<uint>(tool.model->triangles.size()),
                        .mask_class = kClassFirstTool + static_cast<uint>(tool.kind),
                        .pose = posed.get_pose(),
                        .visible_range_mm = {-1, posed.pivot_distance_mm() - 1},
                        .retina_radius_mm = kUnlimitedMm};
  if (snapshot.command.viewing == Viewing::outside) {
    const vec3 entry_mm = trocar_track_mm(model, snapshot.command.ports_made).first;
    instance.visible_range_mm = {dot(entry_mm - posed.tip_mm(), posed.eye_from_tool()[2]), kUnlimitedMm};
  }
  if (snapshot.punctured && tool.kind != Instrument::light_pipe) {
    const Profile profile = profile_at(model.eye.shape, snapshot.deformation, model.eye.chart_of(posed.tip_mm()));
    instance.retina_radius_mm = model.eye.shape.radius_mm - profile.top_mm[0];
  }

  // The frame keeps its ToolModel alive, and so these buffers, until the submission has finished.
  const std::scoped_lock lock(mutex_);
  auto found = tool_buffers_.find(tool.model);
  if (found == tool_buffers_.end()) {
    std::erase_if(tool_buffers_, [](const auto& item) { return item.first.expired(); });
    const ToolBuffers buffers{queue_->make_buffer(std::as_bytes(std::span(tool.model->vertices))),
                              queue_->make_buffer(std::as_bytes(std::span(tool.model->triangles)))};
    found = tool_buffers_.emplace(tool.model, buffers).first;
  }
  instance.vertices = found->second.vertices.get_address();
  instance.triangles = found->second.triangles.get_address();
  return instance;
}

MeshBatch MeshPass::record(gpu::CommandList& commands, std::span<const ResidentFrame> frames) {
  std::vector<MeshInstance> instances(kInstancesPerFrame * frames.size());
  for (size_t i = 0; i < frames.size(); ++i) {
    const Snapshot& snapshot = *frames[i].snapshot;
    const std::vector<PosedTool> tools = posed_tools(*frames[i].model, snapshot);
    check_invariant(tools.size() <= kToolInstances, "a frame has at most kToolInstances tools");
    for (size_t k = 0; k < tools.size(); ++k)
      instances[kInstancesPerFrame * i + k] = make_tool_instance(frames[i], tools[k]);
    if (snapshot.command.viewing == Viewing::outside) continue;
    instances[kInstancesPerFrame * i + kFlapInstance] = {
        .vertices = commands.upload(snapshot.flap.vertices),
        .triangles = commands.upload(*snapshot.flap.triangles),
        .vertex_count = static_cast<uint>(snapshot.flap.vertices.size()),
        .triangle_count = static_cast<uint>(snapshot.flap.triangles->size()),
        .mask_class = kClassMembrane};
  }

  MeshBatch batch;
  uint vertex_count = 0;
  uint max_vertex_count = 0;
  for (MeshInstance& instance : instances) {
    instance.first_posed_vertex = std::exchange(vertex_count, vertex_count + instance.vertex_count);
    max_vertex_count = std::max(max_vertex_count, instance.vertex_count);
    size_t& max_triangles = instance.mask_class == kClassMembrane ? batch.max_flap_triangles : batch.max_tool_triangles;
    max_triangles = std::max<size_t>(max_triangles, instance.triangle_count);
  }
  batch.meshes = {commands.upload(instances),
                  posed_vertices_.reserve(commands, vertex_count * sizeof(PosedVertex)).get_address()};
  commands.dispatch({"mesh/pose.comp"},
                    {gpu::divide_up(max_vertex_count, kMeshGroupSize), kInstancesPerFrame, frames.size()},
                    batch.meshes);
  commands.dispatch({"mesh/flap_normals.comp"},
                    {gpu::divide_up(batch.max_flap_triangles, kMeshGroupSize), 1, frames.size()}, batch.meshes);
  return batch;
}

}  // namespace vitreo
