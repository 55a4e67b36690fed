# What the demo uses: the default eyes and operations, in short videos of small frames.
procedure: {duration_s: 40, fps: 2}
microscope.size: [160, 160]
oct.size: [48, 96]
# Shrinking a recorded video this far leaves no trace of its compression.
camera.compression_quality: 100
