void rs232_set_input(int (*reader)(unsigned char));

/* For board.c: a byte that has come in this tick, and the tick's end. */
void rs232_keep(unsigned char byte);
void rs232_hand_over(void);
