# Small encoders trained from scratch in minutes on a CPU: every setting as docs/recipe-settings.md lists it.
