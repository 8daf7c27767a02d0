package shop;

import com.alibaba.fastjson.support.spring.GenericFastJsonRedisSerializer;
import com.alibaba.fastjson2.JSONWriter;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Timestamp;
import io.netty.buffer.ByteBufUtil;
import java.awt.image.BufferedImage;
import java.io.*;
import java.math.*;
import java.nio.charset.StandardCharsets;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.zip.*;
import javax.imageio.ImageIO;
import org.msgpack.core.MessagePack;
import org.redisson.client.codec.Codec;
import org.redisson.codec.*;
import org.springframework.cache.support.NullValue;
import org.springframework.data.redis.serializer.*;

/** Writes one line for each value, as the real libraries encode it: its name, then its Base64. */
public final class Fixtures {
  private static final String JSON = "{\"name\":\"键盘\",\"price\":19.90,\"tags\":[\"new\",\"new\",\"new\",\"new\"]}";
  private static PrintStream out;

  private interface Filter {
    OutputStream wrap(OutputStream sink) throws IOException;
  }

  public static void main(String[] arguments) throws Exception {
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    try (PrintStream file = new PrintStream(arguments[0])) {
      out = file;
      Map<String, Object> values = scalars();
      values.putAll(times());
      values.putAll(collections());
      for (Map.Entry<String, Object> value : values.entrySet()) {
        write("jdk/" + value.getKey(), RedisSerializer.java().serialize(value.getValue()));
        write("kryo/" + value.getKey(), new Kryo5Codec(), value.getValue());
      }
      jdkOnly();
      json();
      binaryFormats();
      compressions();
    }
  }

  private static Map<String, Object> scalars() {
    Map<String, Object> values = new LinkedHashMap<>();
    values.put("string", "user:1001");
    values.put("unicode", "张三 😀\0!");
    values.put("letter", "a");
    values.put("json", JSON);
    values.put("int", -42);
    values.put("long", 1281148133980123456L);
    values.put("short", (short) -300);
    values.put("byte", (byte) -5);
    values.put("char", '中');
    values.put("boolean", true);
    values.put("float", 1.1f);
    values.put("double", 19.9);
    values.put("decimal", new BigDecimal("19.90"));
    values.put("small-decimal", new BigDecimal("-0.00012"));
    values.put("zero-decimal", BigDecimal.ZERO);
    values.put("big-integer", new BigInteger("-123456789012345678901234567890"));
    values.put("uuid", UUID.fromString("123e4567-e89b-12d3-a456-426614174000"));
    values.put("locale", Locale.SIMPLIFIED_CHINESE);
    values.put("atomic", new AtomicLong(9));
    values.put("builder", new StringBuilder("built"));
    values.put("enum", Model.Status.PAID);
    values.put("order", new Model.Order());
    return values;
  }

  private static Map<String, Object> times() {
    LocalDateTime time = LocalDateTime.of(2024, 2, 29, 13, 5, 9, 120_000_000);
    Map<String, Object> values = new LinkedHashMap<>();
    values.put("date", new Date(1700000000123L));
    values.put("sql-timestamp", new java.sql.Timestamp(1700000000123L));
    values.put("instant", Instant.ofEpochSecond(1700000000, 123456789));
    values.put("duration", Duration.ofSeconds(5430, 500_000_000));
    values.put("period", Period.of(1, 2, 3));
    values.put("local-date", time.toLocalDate());
    values.put("local-time", LocalTime.of(13, 0));
    values.put("local-date-time", time);
    values.put("offset-date-time", time.atOffset(ZoneOffset.ofHoursMinutes(-3, -30)));
    values.put("offset-time", LocalTime.of(13, 5).atOffset(ZoneOffset.UTC));
    values.put("zoned-date-time", time.atZone(ZoneId.of("Asia/Shanghai")));
    values.put("zone", ZoneId.of("Asia/Shanghai"));
    values.put("year", Year.of(2024));
    values.put("year-month", YearMonth.of(2024, 2));
    values.put("month-day", MonthDay.of(2, 29));
    return values;
  }

  private static Map<String, Object> collections() {
    Map<String, Object> map = new LinkedHashMap<>();
    map.put("a", 1);
    map.put("b", null);
    Map<String, Object> values = new LinkedHashMap<>();
    values.put("array-list", new ArrayList<>(List.of("a", "bc")));
    values.put("mixed-list", new ArrayList<>(Arrays.asList("ab", 2L, null)));
    values.put("nullable-list", new ArrayList<>(Arrays.asList(1L, null)));
    values.put("empty-list", new ArrayList<>());
    values.put("linked-list", new LinkedList<>(List.of(1, 2)));
    values.put("array-deque", new ArrayDeque<>(List.of(1, 2)));
    values.put("vector", new Vector<>(List.of(1, 2)));
    values.put("as-list", Arrays.asList(1, 2));
    values.put("list-of", List.of(1, 2));
    values.put("singleton-list", Collections.singletonList(1));
    values.put("no-list", Collections.emptyList());
    values.put("unmodifiable-list", Collections.unmodifiableList(new ArrayList<>(List.of(1, 2))));
    values.put("copy-on-write", new CopyOnWriteArrayList<>(List.of(1, 2)));
    values.put("hash-set", new HashSet<>(List.of(1, 2)));
    values.put("linked-set", new LinkedHashSet<>(List.of(2, 1)));
    values.put("tree-set", new TreeSet<>(List.of(2, 1)));
    values.put("hash-map", new HashMap<>(map));
    values.put("linked-map", map);
    values.put("tree-map", new TreeMap<>(map));
    values.put("hashtable", new Hashtable<>(Map.of("a", 1)));
    values.put("concurrent-map", new ConcurrentHashMap<>(Map.of("a", 1)));
    values.put("map-of", Map.of("a", 1));
    values.put("singleton-map", Collections.singletonMap("a", 1));
    values.put("bytes", new byte[] {0, 1, -1});
    values.put("ints", new int[] {1, -2});
    values.put("longs", new long[] {1, -2});
    values.put("doubles", new double[] {0.5});
    values.put("strings", new String[] {"ab", null});
    values.put("objects", new Object[] {"ab", 1});
    values.put("orders", new ArrayList<>(List.of(new Model.Order(), new Model.Order())));
    return values;
  }

  private static void jdkOnly() {
    Model.Link first = new Model.Link();
    first.name = "first";
    first.next = new Model.Link();
    first.next.name = "second";
    first.next.next = first;
    Map<String, Object> values = new TreeMap<>();
    values.put("cycle", first);
    values.put("shared", new ArrayList<>(List.of("same", "same")));
    values.put("null-value", NullValue.INSTANCE);
    values.put("record", new Model.Point(1, 2));
    values.put("custom", new Model.Custom());
    values.put("external", new Model.External());
    values.put("class", String.class);
    values.put("matrix", new int[][] {{1}, {2, 3}});
    values.put("enum-set", EnumSet.of(Model.Status.PAID));
    values.put("enum-map", new EnumMap<>(Map.of(Model.Status.NEW, 1)));
    values.put("object-keys", new HashMap<>(Map.of(new Model.Point(1, 2), "here")));
    values.put("priority-queue", new PriorityQueue<>(List.of(1, 2)));
    values.forEach((name, value) -> write("jdk/" + name, RedisSerializer.java().serialize(value)));
  }

  private static void json() throws IOException {
    Map<String, Object> typed = new LinkedHashMap<>();
    typed.put("long", 1L);
    typed.put("double", 1.0);
    typed.put("float", 2.5f);
    typed.put("short", (short) 3);
    typed.put("byte", (byte) 4);
    typed.put("set", new HashSet<>(List.of("a")));
    typed.put("sorted", new TreeSet<>(List.of(1L)));
    typed.put("date", new Date(1700000000123L));
    typed.put("byId", new HashMap<>(Map.of(7, "seven")));
    write("json/fastjson", new GenericFastJsonRedisSerializer().serialize(typed));
    write("json/fastjson2", com.alibaba.fastjson2.JSON.toJSONBytes(typed, JSONWriter.Feature.WriteClassName));
    ObjectMapper mapper = new ObjectMapper().findAndRegisterModules();
    write("json/jackson", new Jackson2JsonRedisSerializer<>(mapper, Object.class).serialize(new Model.Order()));
    write("json/jackson-typed", new GenericJackson2JsonRedisSerializer().serialize(new Model.Entity()));
    write("json/jackson-string", new GenericJackson2JsonRedisSerializer().serialize(JSON));
  }

  private static void binaryFormats() throws IOException {
    try (var packer = MessagePack.newDefaultBufferPacker()) {
      packer.packMapHeader(7).packString("name").packString("键盘");
      packer.packString("stock").packInt(300).packString("price").packDouble(20);
      packer.packString("ratio").packFloat(0.5f).packString("at").packTimestamp(1700000000123L);
      packer.packString("raw").packBinaryHeader(2).writePayload(new byte[] {0, -1});
      packer.packString("list").packArrayHeader(3).packNil().packBoolean(true).packLong(-5);
      write("msgpack/product", packer.toByteArray());
    }
    ByteArrayOutputStream message = new ByteArrayOutputStream();
    CodedOutputStream fields = CodedOutputStream.newInstance(message);
    fields.writeInt64(1, 1001);
    fields.writeString(2, "键盘");
    fields.writeMessage(3, Timestamp.newBuilder().setSeconds(1700000000).setNanos(5).build());
    fields.writeDouble(4, 19.9);
    fields.writeInt32(5, -1);
    fields.writeBytes(6, ByteString.copyFrom(new byte[] {0, -1}));
    fields.flush();
    write("protobuf/product", message.toByteArray());

    BufferedImage image = new BufferedImage(48, 32, BufferedImage.TYPE_INT_RGB);
    for (int i = 0; i < 48 * 32; i++) {
      image.setRGB(i % 48, i / 48, (i % 48 / 16 + i / 48 / 16) % 2 == 0 ? 0x3584e4 : 0xf6d32d);
    }
    for (String format : List.of("png", "jpeg", "gif")) {
      ByteArrayOutputStream file = new ByteArrayOutputStream();
      ImageIO.write(image, format, file);
      write("image/" + format, file.toByteArray());
    }
  }

  private static void compressions() throws IOException {
    compress("gzip", GZIPOutputStream::new);
    compress("zlib", DeflaterOutputStream::new);
    compress("deflate", sink -> new DeflaterOutputStream(sink, new Deflater(9, true)));
    compress("zstd", com.github.luben.zstd.ZstdOutputStream::new);
    compress("lz4", net.jpountz.lz4.LZ4FrameOutputStream::new);
    compress("snappy-framed", org.xerial.snappy.SnappyFramedOutputStream::new);
    List<String> value = new ArrayList<>(Collections.nCopies(8, "again"));
    write("redisson/lz4", new LZ4Codec(), value);
    write("redisson/snappy", new SnappyCodecV2(), value);
    write("redisson/zstd", new ZStdCodec(), value);
  }

  private static void compress(String name, Filter filter) throws IOException {
    ByteArrayOutputStream sink = new ByteArrayOutputStream();
    try (OutputStream stream = filter.wrap(sink)) {
      stream.write(JSON.getBytes(StandardCharsets.UTF_8));
    }
    write("compressed/" + name, sink.toByteArray());
  }

  private static void write(String name, Codec codec, Object value) throws IOException {
    write(name, ByteBufUtil.getBytes(codec.getValueEncoder().encode(value)));
  }

  private static void write(String name, byte[] bytes) {
    out.print(name + " " + Base64.getEncoder().encodeToString(bytes) + "\n");
  }
}
