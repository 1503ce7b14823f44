/* A radio that is always on has a larger inbox, and the shell uses nearly all the RAM without. */
#if defined(MK_CONF_ALWAYS_ON) && MK_CONF_ALWAYS_ON
#define SERIAL_LINE_CONF_BUFSIZE 48
#endif
