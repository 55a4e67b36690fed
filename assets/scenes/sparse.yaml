# What `compact` trains on: `standard`, at the frame rate that the model sees.
procedure.fps: 1
