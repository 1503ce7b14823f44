/* Read before Contiki-NG's rs232.c, whose array then gives way to mk_cooja_console.c's. */
#pragma weak simSerialReceivingData
