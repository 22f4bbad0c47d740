#!/bin/bash
# Proves `retenu install` under real systemd, in a throw-away Debian root with no network.
# Run it as root, from a clone that has its .venv. It needs
# debootstrap and cgroup2, and makes no account or unit on this machine.
#
#   scripts/prove-install.sh [FOLDER]     FOLDER keeps the downloads for the next time
set -euo pipefail

repository=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d /var/tmp/retenu-proof.XXXXXX)
downloads=$(realpath "${1:-$work}")
root=$work/root
cgroup=$(findmnt --types cgroup2 --first-only --noheadings --output TARGET)/${work##*/}
init='' launcher=''

# Runs in new namespaces, so each mount goes with them.
become_init() {
    mount --bind "$root" "$root"
    cd "$root"
    mount -t proc proc proc
    mount --bind -o ro proc/sys proc/sys # kernel settings are the host's
    mount -t sysfs -o ro sysfs sys
    mount -t cgroup2 cgroup2 sys/fs/cgroup
    mount -t tmpfs -o mode=755 tmpfs dev
    cp -a /dev/{null,zero,full,random,urandom,tty} dev
    mkdir dev/pts dev/shm
    mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
    ln -s pts/ptmx dev/ptmx
    pivot_root . mnt
    umount --lazy /mnt
    mount --make-rshared /
    exec setpriv --bounding-set -sys_module,-sys_time,-sys_rawio \
        env -i container=other /lib/systemd/systemd
}

inside() {
    nsenter --target "$init" --all env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 "$@"
}

boot() {
    mkdir "$cgroup"
    (
        echo $BASHPID >"$cgroup/cgroup.procs"
        exec unshare -Cmpnuif --kill-child \
            bash -ec "root=${root@Q}; $(declare -f become_init); become_init"
    ) </dev/null >"$work/console" 2>&1 &
    launcher=$!
    for _ in {1..300}; do
        init=$(pgrep --parent $launcher --exact systemd) && inside test -S /run/systemd/private && break
        sleep 0.2
    done
    inside systemctl is-system-running --wait || inside systemctl --failed
}

halt() {
    if [ -n "$launcher" ]; then
        # The first is systemd's signal for an orderly power-off.
        kill -RTMIN+4 "$init" || kill -KILL "$launcher" || true
        wait "$launcher" || true
    fi
    init='' launcher=''
    [ ! -d "$cgroup" ] || find "$cgroup" -depth -type d -delete
}

trap 'halt; rm -rf --one-file-system "$work"' EXIT

[ -d "$downloads/base" ] || debootstrap --variant=minbase \
    --include=systemd,dbus,python3,python3-venv,sudo,ca-certificates bookworm "$downloads/base"
pip=("$repository/.venv/bin/python" -m pip --quiet --disable-pip-version-check)
"${pip[@]}" wheel --no-deps --wheel-dir "$downloads/wheels" "$repository"
# For Debian's Python, which is old enough to need async-timeout.
"${pip[@]}" download --python-version 3.11.2 --only-binary :all: --dest "$downloads/wheels" \
    "$downloads"/wheels/retenu-*.whl async-timeout
rm -rf "$downloads/base/wheels" && cp -r "$downloads/wheels" "$downloads/base/wheels"
chroot "$downloads/base" env -i /bin/sh -ec '/usr/bin/python3 -m venv /opt/retenu
    pip="/opt/retenu/bin/pip install --quiet --no-index --find-links /wheels"
    $pip retenu
    $pip --force-reinstall --no-deps retenu'
cp -a "$downloads/base" "$root"
ln -s /opt/retenu/bin/retenu "$root/usr/local/bin/retenu"
cp "$repository/tests/install/proof.sh" "$root/proof.sh"
sed -n '/^\[Unit\]/,/^WantedBy/p' "$repository/docs/install.md" >"$root/laptop.service"

boot
inside bash /proof.sh first_boot
halt
boot
inside bash /proof.sh second_boot
echo "All of it held."
