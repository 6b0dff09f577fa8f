// usage: java -cp /usr/share/java/jna.jar Query.java FILE WORD...
// Looks the words up in a saved filter, and then the IDs below 10,000. A word with tabs in it is a
// key of several fields.

import com.sun.jna.IntegerType;
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Structure;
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

  @Structure.FieldOrder({"data", "size"})
  public static class Slice extends Structure {
    public String data;
    public SizeT size = new SizeT();
  }

  // A BloomFilter is a struct of one pointer, so a PointerByReference serves as its address.
  public interface Bloomkit extends Library {
    String BloomStatusMessage(int status);

    int BloomFilterLoad(PointerByReference bf, String path);

    void BloomFilterDestroy(PointerByReference bf);

    int BloomJoinFields(Slice[] fields, SizeT count, byte[] key, SizeT room, Memory size);

    int BloomFilterIsExist(PointerByReference bf, String text);

    int BloomFilterIsExistBytes(PointerByReference bf, byte[] key, SizeT size);

    int BloomFilterIsExistManyU64(PointerByReference bf, long[] keys, SizeT count, byte[] results);
  }

  static {
    System.setProperty("jna.encoding", "UTF-8"); // whatever the locale
  }

  static final Bloomkit LIB = Native.load("bloomkit", Bloomkit.class);

  static void check(int status) {
    if (status != 0) throw new IllegalStateException(LIB.BloomStatusMessage(status));
  }

  static boolean contains(PointerByReference filter, String... texts) {
    if (texts.length == 1) return LIB.BloomFilterIsExist(filter, texts[0]) != 0;
    Slice[] fields = (Slice[]) new Slice().toArray(texts.length);
    int size = texts.length - 1; // one byte goes between each two
    for (int i = 0; i < texts.length; i++) {
      fields[i].data = texts[i];
      fields[i].size = new SizeT(texts[i].getBytes(StandardCharsets.UTF_8).length);
      size += fields[i].size.intValue();
    }
    byte[] key = new byte[size];
    SizeT count = new SizeT(fields.length);
    check(LIB.BloomJoinFields(fields, count, key, new SizeT(size), new Memory(Native.SIZE_T_SIZE)));
    return LIB.BloomFilterIsExistBytes(filter, key, new SizeT(size)) != 0;
  }

  public static void main(String[] arguments) {
    PointerByReference filter = new PointerByReference();
    check(LIB.BloomFilterLoad(filter, arguments[0]));
    try {
      for (int i = 1; i < arguments.length; i++) {
        boolean found = contains(filter, arguments[i].split("\t", -1));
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
