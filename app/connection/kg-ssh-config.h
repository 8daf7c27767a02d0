/* The way to an SSH server according to ~/.ssh/config. libssh reads the rest of that file, but
 * would follow ProxyJump by itself, with nobody to ask about an unknown host key. */

#pragma once

#include <glib.h>

/* Sets @jump_hosts or @command, whichever comes first for the host, or neither. @alias is the name
 * as the user gave it, and @host_name what the file makes of it. */
void kg_ssh_config_find_way (const char *alias,
                             const char *host_name,
                             char **jump_hosts,
                             char **command);
