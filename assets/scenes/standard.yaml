# The default scene: every setting as docs/scene-settings.md lists it.
