# What scripts/prove-install.sh checks, as root, inside its throw-away root.
set -euo pipefail
[ "$0" = /proof.sh ] || { echo "Run scripts/prove-install.sh instead."; exit 2; }

home=/home/ada/retenu vault="/home/ada/My notes"
trap 'journalctl --no-pager --lines 60 --unit "retenu-*"' ERR
set -E

ada() { runuser -u ada -- env -C /home/ada sh -ec "umask 077; $*"; }
holds() { "${@:2}" >/tmp/said 2>&1 || { cat /tmp/said; echo "FAILED: $1"; false; }; echo "ok  $1"; }
not() { ! "$@"; }
soon() { for _ in {1..240}; do "$@" && return; sleep 1; done; false; }
notes_are() { [ "$(find "$vault" -maxdepth 1 -name '*.md' | wc -l)" = "$1" ]; }
joined() { journalctl --quiet _SYSTEMD_INVOCATION_ID="$(unit "$1" InvocationID)" | grep 'has joined'; }
unit() { systemctl show --value --property "$2" "retenu-$1"; }
ready() { soon joined reader && soon joined filer; }
text() { echo "The note on $1. This sentence on $1 is long enough to be kept as an excerpt of it."; }
get='import sys, urllib.request as u; print(u.urlopen(sys.argv[1], timeout=60).read(99))'
reaches() { nsenter --target "$(unit "$1" MainPID)" --net python3 -c "$get" "http://127.0.0.1:$2"; }
snapshot() { find /etc /home -printf '%p %u %m %T@\n' | sort | sha256sum; }

first_boot() {
    useradd --create-home ada
    chmod 700 /home/ada
    echo 'ada ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/ada
    echo "127.0.0.1 localhost $(uname -n)" >/etc/hosts
    ada "mkdir '$vault' && retenu status >/dev/null"
    ada "echo 'VAULT = \"~/My notes\"' >$home/filer.toml"
    ada "echo 'ALLOW_HOSTS = \"127.0.0.1:8000\"' >$home/reader.toml"
    holds "a note is filed under one account" ada "echo $(text ants) | retenu add -; retenu run"
    mkdir /srv/web && text bees >/srv/web/bees.txt
    for port in 8000 41184; do # a site, and a stand-in for the notes service's port
        systemd-run --quiet python3 -m http.server --bind 127.0.0.1 --directory /srv/web $port
    done

    before=$(snapshot)
    holds "--dry-run" ada sudo retenu install --dry-run
    holds "  changed nothing" test "$before" = "$(snapshot)"
    chmod o+w /opt/retenu/pyvenv.cfg
    holds "a program that anyone can alter is refused" not ada sudo retenu install
    chmod o-w /opt/retenu/pyvenv.cfg
    ada sudo retenu install | sed 's/#token=.*//'
    holds "both workers join their servers" ready

    holds "a link is filed" ada retenu add --wait http://127.0.0.1:8000/bees.txt
    ada "echo $(text moths) >moths.txt; mv moths.txt $home/inbox"
    holds "a private file moved into the inbox is filed" soon notes_are 3
    ada "(echo $(text wasps); sleep 5; echo The late line.) >$home/inbox/wasps.txt"
    holds "a file written slowly is filed" soon notes_are 4
    holds "  whole" grep -r "The late line" "$vault/sources"
    holds "the owner edits the notes" ada "for n in '$vault'/*.md; do echo mine >>\"\$n\"; done"
    holds "status, log and search" ada "retenu status; retenu log; retenu search bees | grep -i bees"
    holds "a missing page is held" not ada retenu add --wait http://127.0.0.1:8000/flies.txt
    text flies >/srv/web/flies.txt
    ada retenu retry >/dev/null
    holds "  and filed after retry" soon notes_are 5
    holds "another is held" not ada retenu add --wait http://127.0.0.1:8000/gone.txt
    ada 'retenu dismiss $(retenu status --json | grep -oE "[0-9a-f]{12}" | head -1)' >/dev/null
    holds "  and dismissed" soon ada "retenu log | grep dismissed"
    holds "verify --rebuild" ada retenu verify --rebuild
    holds "  and the filer still writes" ada "echo $(text gnats) | retenu add --wait -"
    holds "up and run are refused" ada "! retenu up && ! retenu run"
    holds "the page answers" python3 -c "$get" http://127.0.0.1:4210/
    ada retenu doctor

    for path in "$vault" $home/{archive,filer.toml} \
        $home/state/{ledger/ledger.sqlite,filer-server/password,owner/token}; do
        holds "the owner reads $path" runuser -u ada -- test -r "$path"
        holds "  the reader's unit does not" not sees reader -r "$path"
    done
    holds "the reader reads the inbox" sees reader -r $home/inbox
    holds "  and does not write there" not sees reader -w $home/inbox
    holds "the filer reads filer.toml" sees filer -r $home/filer.toml
    holds "  and not reader.toml" not sees filer -r $home/reader.toml
    holds "the filer reaches its server" reaches filer 4201/api/health
    for port in 4200/api/health 8000 41184; do
        holds "the reader reaches $port" reaches reader $port
        holds "  the filer does not" not reaches filer $port
    done
    holds "the filer's server calls nobody" not reaches filer-server 8000

    ada "echo 'JOPLIN_TOKEN = \"stand-in\"' >>$home/filer.toml"
    ada "echo 'ALERT_URL = \"http://127.0.0.1:8000/hook?a=\$b\"' >>$home/filer.toml"
    holds "install again, with a notes service and an alert" ada sudo retenu install
    holds "  both workers join" ready
    holds "  the filer reaches that service" reaches filer 41184
    holds "  and still not the site" not reaches filer 8000
    holds "  the filer's server now can, for the alert" reaches filer-server 8000
    holds "  the reader has the alert's address" grep -zF 'a=$b' "/proc/$(unit reader MainPID)/environ"
    was=$(unit filer InvocationID)
    kill -KILL "$(unit filer-server MainPID)"
    holds "a killed server restarts, and its worker with it" soon restarted filer "$was"
    holds "  both workers join" ready
    was=$(unit filer InvocationID)
    systemctl restart retenu.target
    holds "restarting the target restarts the workers" soon restarted filer "$was"
    systemd-analyze security --no-pager | grep retenu
}

second_boot() {
    holds "after a reboot, both workers join" ready
    holds "  and a deposit is filed" ada "echo $(text beetles) | retenu add --wait -"
    kept() { find "$vault" $home/archive -type f -exec sha256sum {} + | sort | sha256sum; }
    before=$(kept)
    holds "--undo" ada sudo retenu install --undo
    holds "  kept the notes and the archive" test "$before" = "$(kept)"
    holds "  gave every file to the owner" test -z "$(find /home/ada ! -user ada -o ! -group ada)"
    holds "  left no account" not grep retenu /etc/passwd /etc/group
    holds "  left no unit" test -z "$(find /etc -name '*retenu*')"
    holds "  can be repeated" ada sudo retenu install --undo
    holds "one account files again" ada "echo $(text mites) | retenu add -; retenu run; retenu verify"
    holds "  all eight notes are there" notes_are 8

    # The user service of docs/install.md. This root has no pam_systemd to set the variable.
    mkdir -p /etc/systemd/system/user@.service.d
    printf '[Service]\nEnvironment=XDG_RUNTIME_DIR=/run/user/%%i\n' \
        >/etc/systemd/system/user@.service.d/runtime.conf
    ada "mkdir -p .config/systemd/user .local/bin; cp /laptop.service .config/systemd/user/retenu.service"
    ada "ln -s /opt/retenu/bin/retenu .local/bin"
    systemctl daemon-reload && systemctl start "user@$(id -u ada)"
    ada 'XDG_RUNTIME_DIR=/run/user/$(id -u) systemctl --user enable --now retenu'
    ada "echo $(text crickets) >$home/inbox/crickets.txt"
    holds "the laptop's user service files a deposit" soon notes_are 9
}

# With the unit's account, and its view of the disk.
sees() {
    nsenter --target "$(unit "$1" MainPID)" --mount \
        setpriv --reuid "retenu-$1" --regid "retenu-$1" --clear-groups test "${@:2}"
}
restarted() { [ "$(unit "$1" InvocationID)" != "$2" ] && joined "$1"; }

"$1"
