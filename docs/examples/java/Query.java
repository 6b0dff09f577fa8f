// usage: java -cp /usr/share/java/jna.jar Query.java FILE WORD...
// Looks the words up in a saved filter, and then the IDs below 10,000.

import com.sun.jna.IntegerType;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.ptr.PointerByReference;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

public class Query {
  public static class SizeT extends IntegerType {
    private static final long serialVersionUID = 1;

    public SizeT() {
      this(0);
    }

    public SizeT(long value) {
      super(Native.SIZE_T_SIZE, value, true);
    }
  }

  // A BloomFilter is a struct of one pointer, so a PointerByReference serves as its address.
  public interface Bloomkit extends Library {
    String BloomStatusMessage(int status);

    int BloomFilterLoad(PointerByReference bf, String path);

    void BloomFilterDestroy(PointerByReference bf);

    int BloomFilterIsExistBytes(PointerByReference bf, byte[] key, SizeT size);

    int BloomFilterIsExistManyU64(PointerByReference bf, long[] keys, SizeT count, byte[] results);
  }

  static final Bloomkit LIB = Native.load("bloomkit", Bloomkit.class);

  static void check(int status) {
    if (status != 0) throw new IllegalStateException(LIB.BloomStatusMessage(status));
  }

  public static void main(String[] arguments) {
    PointerByReference filter = new PointerByReference();
    check(LIB.BloomFilterLoad(filter, arguments[0]));
    try {
      for (int i = 1; i < arguments.length; i++) {
        byte[] key = arguments[i].getBytes(StandardCharsets.UTF_8); // whatever the locale
        boolean found = LIB.BloomFilterIsExistBytes(filter, key, new SizeT(key.length)) != 0;
        System.out.println(arguments[i] + (found ? ": present" : ": absent"));
      }

      long[] ids = LongStream.range(0, 10_000).toArray();
      byte[] found = new byte[ids.length];
      check(LIB.BloomFilterIsExistManyU64(filter, ids, new SizeT(ids.length), found));
      System.out.println("IDs present: " + IntStream.range(0, ids.length).map(i -> found[i]).sum());
    } finally {
      LIB.BloomFilterDestroy(filter);
    }
  }
}
