# Sourced by ./run: installs conda environments under .envs/, and links a name such as .env to the one in use.
# An installed environment is never changed or removed, since running jobs load libraries from it.

# install_environment LINK VARIANT SPECIFICATION: points LINK at an environment with just that specification.
install_environment() (
  local link=$root/$1 specification=$3 prefix installer
  [[ -f $link/.specification && $(<"$link/.specification") == "$specification" ]] && return
  prefix=$root/.envs/$2-$(sha256sum <<<"$specification" | cut -c1-8)
  mkdir -p "$root/.envs"
  exec {lock}>"$root/.envs/.lock" && flock "$lock"
  if [[ ! -f $prefix/.specification ]]; then
    installer=$(command -v micromamba || command -v mamba || command -v conda) || {
      echo "run: needs micromamba, mamba or conda. To install one without root, see" \
        "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
      exit 1
    }
    echo "run: installing the environment into $prefix" >&2
    echo "$specification" >"$prefix.yml"
    rm -rf "$prefix" # what an interrupted installation left
    "$installer" env create --yes --quiet --prefix "$prefix" --file "$prefix.yml" >&2 || exit
    mv "$prefix.yml" "$prefix/.specification"
  fi
  if [[ -d $link && ! -L $link ]]; then
    mv "$link" "$(mktemp -d "$root/.envs/replaced-XXXXXX")"
  fi
  ln -sfn "${prefix#"$root/"}" "$root/.envs/.next-link"
  mv -T "$root/.envs/.next-link" "$link"
)

# Prints nothing before the first installation.
get_installed_variant() {
  [[ -f $root/.env/.specification ]] || return 0
  local cuda_package
  cuda_package=$(compgen -G "$root/.env/conda-meta/cuda-version-*") || { echo cpu && return; }
  [[ ${cuda_package##*/} =~ ^cuda-version-([0-9]+) ]] && echo "cuda${BASH_REMATCH[1]}"
}

# CUDA 13 needs driver 580 and compute capability 7.5.
detect_variant() {
  local gpus
  gpus=$(nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null) && [[ -n $gpus ]] ||
    { echo cpu && return; }
  awk -F, '$1 + 0 < 580 || $2 + 0 < 7.5 { is_old = 1 } END { print is_old ? "cuda12" : "cuda13" }' <<<"$gpus"
}

# activate_environment [VARIANT]: without one, the first call chooses by the machine's GPUs and later calls keep that.
activate_environment() {
  local variant=${1:-$(get_installed_variant)} specification
  variant=${variant:-$(detect_variant)}
  specification=$(<"$root/environment.yml")
  case $variant in
    cpu) ;;
    cuda12 | cuda13)
      # The newest build for that CUDA, and the OpenCV that goes with it. The override lets a login node solve it.
      specification=$(sed "s/libtorch=.*/libtorch >=2.10 ${variant}*_mkl*/; s/libopencv=5/libopencv>=4.13/" <<<"$specification")
      local -x CONDA_OVERRIDE_CUDA=${variant#cuda}.9
      ;;
    *)
      echo "run: there is no environment '$variant'; there are: cpu cuda12 cuda13" >&2
      exit 2
      ;;
  esac
  install_environment .env "$variant" "$specification"
  if [[ $variant == cpu && $(detect_variant) != cpu ]]; then
    echo "run: this environment trains on the CPU; for this machine's GPU, run ./run env $(detect_variant)" >&2
  fi
  CONDA_PREFIX=$(realpath "$root/.env")
  export CONDA_PREFIX PATH=$CONDA_PREFIX/bin:$PATH CC=$CONDA_PREFIX/bin/gcc CXX=$CONDA_PREFIX/bin/g++
}
