# The default scene in large images.
microscope.size: [1024, 1024]
oct.size: [512, 512]
