// usage: java --enable-native-access=ALL-UNNAMED Query.java FILE KEY...   (Java 22 or later)
// Looks the keys up in a saved filter, and then the IDs from -5,000 to 4,999.

import static java.lang.foreign.FunctionDescriptor.*;
import static java.lang.foreign.Linker.Option.*;
import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.MemorySegment.ofArray;
import static java.lang.foreign.ValueLayout.*;

import java.io.IOException;
import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.nio.charset.StandardCharsets;
import java.util.stream.LongStream;

public class Query {
  static final int BLOOM_IO_ERROR = 17;
  static final Linker LINKER = Linker.nativeLinker();
  static final SymbolLookup LIBRARY =
      SymbolLookup.libraryLookup("libbloomkit.so.1", Arena.global()).or(LINKER.defaultLookup());

  static MethodHandle bind(String name, FunctionDescriptor type, Linker.Option... options) {
    return LINKER.downcallHandle(LIBRARY.find(name).orElseThrow(), type, options);
  }

  // Only static final handles are compiled to direct calls. A critical call takes Java's own arrays.
  static final MethodHandle
      STRERROR = bind("strerror", of(ADDRESS, JAVA_INT)),
      MESSAGE = bind("BloomStatusMessage", of(ADDRESS, JAVA_INT)),
      LOAD = bind("BloomFilterLoad", of(JAVA_INT, ADDRESS, ADDRESS), captureCallState("errno")),
      DESTROY = bind("BloomFilterDestroy", ofVoid(ADDRESS)),
      HAS_TEXT =
          bind("BloomFilterIsExistText", of(JAVA_INT, ADDRESS, ADDRESS, JAVA_LONG), critical(true)),
      HAS_IDS =
          bind("BloomFilterIsExistManyI64", of(JAVA_INT, ADDRESS, ADDRESS, JAVA_LONG, ADDRESS),
              critical(true));

  static void check(int status, int errno) throws Throwable {
    if (status == 0) return;
    Object text = status == BLOOM_IO_ERROR ? STRERROR.invoke(errno) : MESSAGE.invoke(status);
    throw new IOException(((MemorySegment) text).reinterpret(Integer.MAX_VALUE).getString(0));
  }

  static boolean contains(MemorySegment filter, String key) throws Throwable {
    byte[] text = key.getBytes(StandardCharsets.UTF_8);
    return (int) HAS_TEXT.invokeExact(filter, ofArray(text), (long) text.length) != 0;
  }

  public static void main(String[] arguments) throws Throwable {
    Arena arena = Arena.ofAuto();
    MemorySegment filter = arena.allocate(ADDRESS), state = arena.allocate(captureStateLayout());
    int status = (int) LOAD.invokeExact(state, filter, arena.allocateFrom(arguments[0]));
    check(status, state.get(JAVA_INT, captureStateLayout().byteOffset(groupElement("errno"))));

    for (int i = 1; i < arguments.length; i++) {
      System.out.println(arguments[i] + (contains(filter, arguments[i]) ? ": present" : ": absent"));
    }

    long[] ids = LongStream.range(-5000, 5000).toArray();
    byte[] found = new byte[ids.length];
    check((int) HAS_IDS.invokeExact(filter, ofArray(ids), (long) ids.length, ofArray(found)), 0);
    int present = 0;
    for (byte answer : found) present += answer;
    System.out.println("IDs present: " + present);
    DESTROY.invokeExact(filter);
  }
}
