/*
 * Cooja writes up to 16 KB at once into this array of a mote's, for which Contiki-NG allows only 2.
 * The zero bytes that wake a sink are more than that.
 */
char simSerialReceivingData[16 * 1024];
