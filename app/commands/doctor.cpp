#include "app/commands/doctor.h"

#include "core/assets.h"
#include "core/log.h"
#include "core/parallel/threads.h"
#include "sim/gpu/device.h"
#include "sim/scene.h"
#include "sim/simulator.h"
#include "trainer/trainer.h"

namespace vitreo {

void examine_machine(std::ostream& out) {
  out << fmt::format("Vitreo {}\nThreads: {} (set with --threads or VITREO_THREADS)\n", version(), get_thread_budget());
  out << fmt::format("Training: {}\n", describe_training_device(DeviceChoice::automatic));
  out << "Vulkan devices, in order of preference (choose with CUDA_VISIBLE_DEVICES or VITREO_VULKAN_DEVICE):\n"
      << std::flush;
  for (const gpu::PhysicalDeviceInfo& device : gpu::list_devices()) {
    out << fmt::format("  {}, {}{}\n", device.name, device.driver,
                       device.unusable_reason.empty() ? "" : ": unusable, " + device.unusable_reason);
  }

  const Stopwatch watch;
  Simulator::disable_device_log();
  Simulator simulator(load_scene({"tiny", {"procedure.duration_s=1"}}), 0, 1);
  out << fmt::format("Rendering: {}{}\n", simulator.renderer(),
                     simulator.renders_on_gpu() ? "" : ", on the CPU, as no usable GPU was found or chosen");
  simulator.read(frame_range(0, 0, 1), std::array{Stream::microscope, Stream::oct_along});
  out << fmt::format("A test frame rendered in {:.1f} s, shader compilation included.\n", watch.seconds());
  out << std::flush << check_training_device() << '\n' << check_handover(simulator) << '\n';
}

}  // namespace vitreo
