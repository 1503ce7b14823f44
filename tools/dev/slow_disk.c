/* For LD_PRELOAD: each wait for the disk takes SLOW_DISK_MS more. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int fsync(int descriptor)
{
    const char *more = getenv("SLOW_DISK_MS");

    usleep(more ? 1000u * (unsigned)atoi(more) : 0);
    return (int)syscall(SYS_fsync, descriptor);
}

int fdatasync(int descriptor)
{
    return fsync(descriptor);
}
