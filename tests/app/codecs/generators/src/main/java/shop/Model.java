package shop;

import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;

/** The classes whose instances become fixtures. */
public final class Model {
  public enum Status { NEW, PAID }

  public static class Entity implements Serializable {
    private static final long serialVersionUID = 1;
    public Long id = 1281148133980123456L;
    public Date created = new Date(1700000000123L);
  }

  public static class Order extends Entity {
    private static final long serialVersionUID = 1;
    public String customer = "张三";
    public BigDecimal total = new BigDecimal("19.90");
    public Status status = Status.PAID;
    public LocalDateTime paid = LocalDateTime.of(2024, 2, 29, 13, 5, 9, 120_000_000);
    public List<String> tags = new ArrayList<>(List.of("gift", "fragile"));
    public int quantity = 3;
    public boolean express = true;
    public double weight = 0.1;
    public String note;
  }

  public static class Link implements Serializable {
    private static final long serialVersionUID = 1;
    public String name;
    public Link next;
  }

  public record Point(int x, int y) implements Serializable {}

  public static class Custom implements Serializable {
    private static final long serialVersionUID = 1;
    public int known = 7;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeShort(0x0102);
      out.writeObject("extra");
    }
  }

  public static class External implements Externalizable {
    private static final long serialVersionUID = 1;

    @Override
    public void writeExternal(ObjectOutput out) throws IOException {
      out.writeInt(5);
      out.writeObject(6L);
    }

    @Override
    public void readExternal(ObjectInput in) {}
  }
}
