package org.motekey.micaz;

import java.util.Arrays;
import java.util.HexFormat;

/** Where a mote's EEPROM comes from, and what of it a simulation's file keeps. */
public final class Eeprom {
    /** Of the text: hex, with white space anywhere, and without the erased bytes at the end. */
    public static final String VERSION = "1";

    private static final int STORE_SIZE = 3800; // the application's bytes follow
    private static final byte ERASED = (byte) 0xff;

    private final Board board;
    private byte[] provisioned; // as it was last handed out
    private boolean isGiven;
    private boolean isKept;

    public Eeprom(Board board) {
        this.board = board;
    }

    /** Gives the application's EEMEM variables their first values. Provisioning spares them. */
    public void initialise(byte[] eemem) {
        board.writeEeprom(STORE_SIZE, eemem);
    }

    public byte[] contents() {
        return board.readEeprom();
    }

    /** The user's own contents. They are kept, and provisioning leaves them alone. */
    public synchronized void give(byte[] contents) {
        if (contents.length > Board.EEPROM_SIZE) {
            throw new MoteException("an EEPROM holds at most " + Board.EEPROM_SIZE + " bytes");
        }
        byte[] whole = Arrays.copyOf(contents, Board.EEPROM_SIZE);
        Arrays.fill(whole, contents.length, whole.length, ERASED);
        board.writeEeprom(0, whole);
        isGiven = true;
        isKept = true;
    }

    public synchronized boolean isGiven() {
        return isGiven;
    }

    /**
     * After the first time, it writes from the first byte that differs from the last image. So new
     * peers arrive, while the seed, which the firmware has moved on, does not go back. The node
     * keeps its neighbours' secrets and keys just behind its peers: they go, so it must start again.
     */
    public synchronized void provision(byte[] image, Runnable restart) {
        int from = provisioned == null ? 0 : Arrays.mismatch(provisioned, image);
        if (from < 0 || from >= STORE_SIZE) {
            return;
        }
        if (provisioned != null) {
            restart.run();
        }
        board.writeEeprom(from, Arrays.copyOfRange(image, from, STORE_SIZE));
        provisioned = image;
    }

    public synchronized boolean isKept() {
        return isKept;
    }

    public synchronized void setKept(boolean kept) {
        isKept = kept;
    }

    /** The present contents, or null if the file should hold none. */
    public synchronized String save() {
        if (!isKept || (!isGiven && provisioned == null)) {
            return null;
        }
        byte[] contents = board.readEeprom();
        int end = contents.length;
        while (end > 0 && contents[end - 1] == ERASED) {
            end--;
        }
        return HexFormat.of().formatHex(contents, 0, end);
    }

    public void load(String version, String text) {
        if (!version.equals(VERSION)) {
            throw new MoteException("<eeprom> is of version " + version
                                    + ", which needs a later motekey");
        }
        try {
            give(HexFormat.of().parseHex(text.replaceAll("\\s", "")));
        } catch (IllegalArgumentException error) {
            throw new MoteException("<eeprom> must hold pairs of hex digits");
        }
    }
}
