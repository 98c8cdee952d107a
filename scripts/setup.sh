# shellcheck shell=bash
# Set-up that the other scripts source. Each need_* function makes one tool usable: it installs
# the tool on Debian and Ubuntu, saying so first, and names it anywhere else.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PINNED_NODE=22.20.0
PINNED_GITEA=1.25.5
PINNED_GRADLE=9.3.1
PINNED_MAILPIT=1.30.1
PINNED_ACTIONLINT=1.7.12

# Gitea refuses root and so runs as `nobody`, who cannot read root's home.
if ((EUID == 0)); then
  TOOLS=/var/cache/locmend
else
  TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/locmend
fi

say() { printf '\n==> %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# A demo or a test must never act on someone's real accounts.
forget_service_credentials() {
  unset "${!CLAUDE@}" "${!OPENAI_@}" "${!GITHUB_@}" "${!GH_@}" "${!GITEA_@}" "${!GITLAB_@}" "${!SLACK_@}"
}

forget_model_credentials() { unset "${!ANTHROPIC_@}"; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    have sudo || die "run this as root, then try again: $*"
    sudo "$@"
  fi
}

# Usage: install_packages WHAT PACKAGE...
install_packages() {
  local what=$1
  shift
  have apt-get || die "$what is missing: install it, then try again"
  say "$what is missing: installing $* with apt-get"
  if [[ -z ${apt_is_updated:-} ]]; then
    as_root apt-get update -qq
    apt_is_updated=1
  fi
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
}

# Usage: need PROGRAM [PACKAGE]
need() { have "$1" || install_packages "$1" "${2:-$1}"; }

need_rust() {
  have cargo || die "Rust is missing: install it from https://rustup.rs, then try again"
  need cc build-essential
  need git
}

node_is_recent() { have node && have npm && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; }

# Debian 12 and Ubuntu 24.04 package Node.js 18, which Playwright no longer runs on.
need_node() {
  node_is_recent && return
  have apt-get || die "Node.js 20 or later is missing: install it with npm, then try again"
  local arch
  case $(uname -m) in
    x86_64) arch=x64 ;;
    aarch64) arch=arm64 ;;
    *) die "Node.js 20 or later is missing: install it with npm, then try again" ;;
  esac
  local name=node-v$PINNED_NODE-linux-$arch from=https://nodejs.org/dist/v$PINNED_NODE
  PATH=$TOOLS/$name/bin:$PATH
  node_is_recent && return

  have curl || install_packages curl curl ca-certificates
  say "Node.js 20 or later is missing: installing $PINNED_NODE from nodejs.org in $TOOLS"
  mkdir -p "$TOOLS"
  (
    cd "$TOOLS" || exit
    curl -fsSLO "$from/$name.tar.gz"
    curl -fsSL "$from/SHASUMS256.txt" | grep " $name.tar.gz$" | sha256sum --check --quiet
    tar -xzf "$name.tar.gz" --no-same-owner
    rm "$name.tar.gz"
  )
  hash -r
}

# Usage: need_npm_packages FOLDER
need_npm_packages() {
  need_node
  [[ $ROOT/$1/node_modules/.package-lock.json -nt $ROOT/$1/package-lock.json ]] && return
  say "Installing the npm packages of $1"
  (cd "$ROOT/$1" && npm ci --no-audit --no-fund --loglevel error)
}

need_python() {
  need python3
  python3 -c 'import ensurepip' 2>/dev/null || install_packages "Python's venv" python3-venv
}

# Usage: need_python_packages VENV REQUIREMENTS
need_python_packages() {
  [[ $1/installed -nt $2 ]] && return
  need_python
  say "Installing the Python packages of ${2#"$ROOT"/}"
  [[ -x $1/bin/pip ]] || python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --requirement "$2"
  touch "$1/installed"
}

need_python_example() { need_python_packages "$ROOT/examples/python/.venv" "$ROOT/examples/python/requirements.txt"; }

# Prints the path of a browser that works. Ubuntu's chromium is a snap, which cannot read a
# profile under /tmp, or a placeholder that only asks for that snap.
installed_browser() {
  local name path
  for name in chromium google-chrome google-chrome-stable chromium-browser \
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'; do
    path=$(command -v "$name") || continue
    if [[ $path != /snap/* && $("$path" --version 2>/dev/null) == *Chrom* ]] &&
      ! grep -qI /snap/bin/ "$path"; then
      echo "$path"
      return
    fi
  done
  return 1
}

need_playwright_browser() {
  need_npm_packages examples/playwright
  local suite=$ROOT/examples/playwright
  CHROMIUM=$(cd "$suite" && node -p "require('@playwright/test').chromium.executablePath()")
  [[ -x $CHROMIUM ]] && return
  say "Chromium is missing: installing Playwright's build, and its libraries with apt-get"
  (cd "$suite" && npx playwright install --with-deps --no-shell chromium)
}

# Exports CHROMIUM, which every example suite reads.
need_chromium() {
  export CHROMIUM
  if [[ -n ${CHROMIUM:-} ]]; then
    [[ -x $CHROMIUM ]] || die "CHROMIUM is set to $CHROMIUM, which is not a program"
  elif CHROMIUM=$(installed_browser); then
    return
  elif grep -qsi ubuntu /etc/os-release; then
    need_playwright_browser
  else
    install_packages Chromium chromium
    CHROMIUM=$(installed_browser) || die "Chromium does not start: set CHROMIUM to a browser's path"
  fi
}

# The same, but on Debian the headless shell, which takes a third less processor time.
need_light_chromium() {
  # Not the script in /usr/bin: it does not `exec`, so ChromeDriver cannot end the browser and waits 20 s.
  local shell=/usr/lib/chromium/chromium-headless-shell
  if [[ -z ${CHROMIUM:-} ]] && grep -qs '^ID=debian' /etc/os-release; then
    [[ -x $shell ]] || install_packages "Chromium's headless shell" chromium-headless-shell
    CHROMIUM=$shell
  fi
  need_chromium
}

# Exports CHROMEDRIVER, which the WebDriver suites read. Only Debian packages one that is no snap.
need_chromedriver() {
  if [[ -z ${CHROMEDRIVER:-} ]] && grep -qs '^ID=debian' /etc/os-release; then need chromedriver chromium-driver; fi
  export CHROMEDRIVER=${CHROMEDRIVER:-$(command -v chromedriver)}
  [[ $("$CHROMEDRIVER" --version 2>/dev/null) == ChromeDriver* ]] ||
    die "no working ChromeDriver was found: set CHROMEDRIVER to the path of one that matches your browser"
}

jdk_is_recent() { have javac && [[ $(javac -version 2>&1) =~ javac\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 17)); }

need_maven() {
  if ! jdk_is_recent; then
    # Ubuntu 22.04's default JDK is 11, and Debian 13 has no 17.
    local jdk=default-jdk-headless
    if grep -qs jammy /etc/os-release; then jdk=openjdk-17-jdk-headless; fi
    install_packages "JDK 17 or later" "$jdk"
    jdk_is_recent || die "javac is older than 17: put a newer JDK first on PATH"
  fi
  need mvn maven
  need_maven_packages examples/java
}

# Usage: need_maven_packages FOLDER, after need_maven
need_maven_packages() {
  # Running no test still fetches Surefire's provider, so no download eats into a time limit later.
  say "Compiling $1 and fetching its dependencies"
  mvn --batch-mode --quiet --file "$ROOT/$1/pom.xml" test -Dgroups=none
}

# Exports GITEA, the path of the program.
need_gitea() {
  local prefix=$TOOLS/gitea-$PINNED_GITEA
  export GITEA=${GITEA:-$prefix/bin/gitea}
  if ((EUID == 0)); then need setpriv util-linux; fi
  [[ -x $GITEA ]] && return
  [[ $GITEA == "$prefix/bin/gitea" ]] || die "GITEA is set to $GITEA, which is not a program"
  have micromamba || die "Gitea is missing: install micromamba, or set GITEA to the path of a gitea program"
  say "Gitea is missing: installing $PINNED_GITEA from conda-forge in $prefix"
  (umask 022 && micromamba create --yes --quiet --prefix "$prefix" --override-channels \
    --channel conda-forge "gitea=$PINNED_GITEA")
}

# Usage: need_from_conda PROGRAM VERSION
# It goes last on PATH and comes without its dependencies, so the JDK that need_maven chose stays first.
need_from_conda() {
  local prefix=$TOOLS/$1-$2
  have "$1" && return
  PATH=$PATH:$prefix/bin
  have "$1" && return
  have micromamba || die "$1 is missing: install micromamba, or put $1 on PATH"
  say "$1 is missing: installing $2 from conda-forge in $prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge --no-deps "$1=$2"
}

need_actionlint() { need_from_conda actionlint "$PINNED_ACTIONLINT"; }
need_mailpit() { need_from_conda mailpit "$PINNED_MAILPIT"; }
need_gradle() { need_from_conda gradle "$PINNED_GRADLE"; }
