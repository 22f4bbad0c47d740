"""The text of the units. `units.py` fills in the blanks."""

TARGET = """\
[Unit]
Description=retenu
Wants={units}

[Install]
WantedBy=multi-user.target
"""

SERVICE = """\
[Unit]
Description=retenu: {description}
PartOf=retenu.target
StartLimitIntervalSec=0
{dependencies}

[Service]
{body}
Restart=always
RestartSec=5
KillMode=mixed
TimeoutStopSec=20
UMask=0077
NoNewPrivileges=yes
CapabilityBoundingSet=
ProtectSystem=strict
ProtectHome=tmpfs
PrivateTmp=yes
PrivateDevices=yes
PrivateIPC=yes
ProtectProc=invisible
ProtectClock=yes
ProtectHostname=yes
ProtectKernelLogs=yes
ProtectKernelModules=yes
ProtectKernelTunables=yes
ProtectControlGroups=yes
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
LockPersonality=yes
SystemCallArchitectures=native
SystemCallErrorNumber=EPERM
# The last four are those with which a step confines itself.
SystemCallFilter=@system-service seccomp landlock_create_ruleset landlock_add_rule \
landlock_restrict_self
{overrides}
"""

SOCKET = """\
[Unit]
Description=retenu: {description}
PartOf=retenu.target
{dependencies}

[Socket]
ListenStream={address}
{body}
"""

# A network namespace with only a loopback. Unix sockets are refused too, because DNS and D-Bus
# can be reached through them.
OFFLINE = """\
PrivateNetwork=yes
RestrictAddressFamilies=AF_INET AF_INET6
IPAddressDeny=any
IPAddressAllow=localhost"""

ONLINE = "RestrictAddressFamilies=AF_INET AF_INET6 AF_UNIX AF_NETLINK"

RELAY = """\
ExecStart={proxy} {address}
DynamicUser=yes
RestrictAddressFamilies=AF_INET AF_INET6
IPAddressDeny=any
IPAddressAllow=localhost"""

LEASES = """\
# To tell that a file of the owner's is still being written.
CapabilityBoundingSet=CAP_LEASE
AmbientCapabilities=CAP_LEASE"""
