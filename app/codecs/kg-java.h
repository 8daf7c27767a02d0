/* The parts of reading Java's objects that the JDK's serialisation and Kryo share. */

#pragma once

#include "kg-scanner.h"

G_BEGIN_DECLS

/* Reads a stream's header and its first object, which the caller puts into the tree. */
KgNode *kg_java_read_stream (KgScanner *scanner);

/* What one class of an object's ancestry wrote: its fields, which have names, and then what its
 * writeObject() added, where plain data is a node of bytes with no type. Appends them to @object,
 * as elements if the class is a known collection. */
void
kg_java_add_class_data (KgScanner *scanner, KgNode *object, const char *class_name, KgNode *first);

/* Turns an object of a class such as Long or BigDecimal into a leaf. */
void kg_java_simplify (KgScanner *scanner, KgNode *object);

/* Appends the character, or its number if it is half of a surrogate pair. */
void kg_java_append_char (GString *out, guint16 unit);

/* How a format writes the parts of java.time's values. The layouts are otherwise the same. */
typedef struct
{
  gint32 (*read_int) (KgScanner *scanner);
  gint64 (*read_seconds) (KgScanner *scanner, gboolean of_instant);
  void (*append_zone) (KgScanner *scanner, GString *out);
  gboolean zoned_has_offset;
} KgJavaTimeWire;

/* The JDK's number for one of java.time's classes, or 0; and the inverse, or NULL. */
guint kg_java_time_find (const char *class_name);
const char *kg_java_time_get_name (guint type);

/* Appends the value in ISO 8601. */
void kg_java_time_read (KgScanner *scanner, const KgJavaTimeWire *wire, guint type, GString *out);

extern const KgJavaTimeWire kg_java_time_jdk_wire;

G_END_DECLS
