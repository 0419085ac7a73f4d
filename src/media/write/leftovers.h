// Telling a live run's temporary files from a killed one's. While a run has any in a folder, it
// holds a lock on OWNER.lock there, and calls them OWNER.N.tmp. A process's number would not do:
// runs in containers and on other machines share folders.
#pragma once

enum { OWNER_NAME_ROOM = 64 };

// `path` holds a folder, empty or with its slash, and room for a name, which this adds. Returns the
// descriptor that holds the lock, or a negated errno. Allocates nothing.
int owner_lock_create(char *path);

// Adds a name to a folder likewise. With no lock's path, the file is a leftover only after a day.
void name_temporary_file(char *path, const char *lock_path, unsigned serial);
