# Python packages that `./run accept` and `./run bench` hold Vitreo against. Users never need them; `./run` installs them into .env-dev/.
name: vitreo-dev
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pytorch=2.14.*=cpu_mkl*
  - numpy
  - pillow
  - transformers=5
  - peft
  - nltk
  - pycocoevalcap
  - scikit-learn
  - py-opencv=5
  - mesalib
  - libegl
  - libopengl
  - webdataset
  - pycocotools
  - jsonschema
  - pytest
  - pip
  - pip: # conda-forge's builds of these do not go with the newest PyTorch and OpenCV
      - torchvision
      - timm
      - mujoco
      - tensorboard
