/* A module for a real Redis, since no distribution packages RedisJSON. It has that module's type
 * name, and its JSON.GET and JSON.SET for whole documents. Like the real one it respells what it is
 * given, here by dropping spaces. OPAQUE.SET and OPAQUE.GET keep a type that has no editor. */

#include <stdlib.h>
#include <string.h>

enum
{
  READ = 1,
  WRITE = 2,
  API_VERSION = 1,
};

typedef int (*Command) (void *context, void **arguments, int n_arguments);

typedef struct
{
  unsigned long long version;
  void *(*load) (void *file, int version);
  void (*save) (void *file, void *value);
  void *rewrite, *measure, *digest;
  void (*free) (void *value);
} TypeMethods;

static struct
{
  void (*SetModuleAttribs) (void *, const char *, int, int);
  void *(*CreateDataType) (void *, const char *, int, TypeMethods *);
  int (*CreateCommand) (void *, const char *, Command, const char *, int, int, int);
  void (*AutoMemory) (void *);
  void *(*OpenKey) (void *, void *, int);
  void *(*ModuleTypeGetValue) (void *);
  int (*ModuleTypeSetValue) (void *, void *, void *);
  const char *(*StringPtrLen) (void *, size_t *);
  int (*ReplyWithCString) (void *, const char *);
  int (*ReplyWithSimpleString) (void *, const char *);
  int (*ReplyWithError) (void *, const char *);
  int (*ReplyWithNull) (void *);
  void (*SaveStringBuffer) (void *, const char *, size_t);
  char *(*LoadStringBuffer) (void *, size_t *);
  char *(*Strdup) (const char *);
  void (*Free) (void *);
} redis;

static void *json_type, *opaque_type;

static void *
load (void *file, int version)
{
  return redis.LoadStringBuffer (file, NULL);
}

static void
save (void *file, void *value)
{
  redis.SaveStringBuffer (file, value, strlen (value) + 1);
}

static int
get (void *context, void **arguments, int n_arguments)
{
  void *key;

  redis.AutoMemory (context);
  key = redis.OpenKey (context, arguments[1], READ);
  return key != NULL ? redis.ReplyWithCString (context, redis.ModuleTypeGetValue (key))
                     : redis.ReplyWithNull (context);
}

static int
store (void *context, void *name, void *type, const char *text)
{
  char *value = redis.Strdup (text);
  char *end = value;

  for (const char *p = text; *p != '\0'; p++)
    if (*p != ' ')
      *end++ = *p;
  *end = '\0';
  redis.AutoMemory (context);
  redis.ModuleTypeSetValue (redis.OpenKey (context, name, READ | WRITE), type, value);
  return redis.ReplyWithSimpleString (context, "OK");
}

static int
set_json (void *context, void **arguments, int n_arguments)
{
  const char *text = redis.StringPtrLen (arguments[n_arguments - 1], NULL);

  if (text[0] != '{')
    return redis.ReplyWithError (context, "expected value at line 1 column 1");
  return store (context, arguments[1], json_type, text);
}

static int
set_opaque (void *context, void **arguments, int n_arguments)
{
  return store (context, arguments[1], opaque_type, redis.StringPtrLen (arguments[2], NULL));
}

/* A context starts with the function that finds all the others. */
#define FIND(name) (*(int (**) (const char *, void *)) context) ("RedisModule_" #name, &redis.name)

__attribute__ ((visibility ("default"))) int RedisModule_OnLoad (void *context);

int
RedisModule_OnLoad (void *context)
{
  TypeMethods methods = { .version = 1, .load = load, .save = save };

  if (FIND (SetModuleAttribs) || FIND (CreateDataType) || FIND (CreateCommand) || FIND (AutoMemory)
      || FIND (OpenKey) || FIND (ModuleTypeGetValue) || FIND (ModuleTypeSetValue)
      || FIND (StringPtrLen) || FIND (ReplyWithCString) || FIND (ReplyWithSimpleString)
      || FIND (ReplyWithError) || FIND (ReplyWithNull) || FIND (SaveStringBuffer)
      || FIND (LoadStringBuffer) || FIND (Strdup) || FIND (Free))
    return EXIT_FAILURE;

  methods.free = redis.Free;
  redis.SetModuleAttribs (context, "ReJSON", 1, API_VERSION);
  json_type = redis.CreateDataType (context, "ReJSON-RL", 0, &methods);
  opaque_type = redis.CreateDataType (context, "Opaque-KG", 0, &methods);
  return redis.CreateCommand (context, "json.get", get, "readonly", 1, 1, 1)
         || redis.CreateCommand (context, "json.set", set_json, "write", 1, 1, 1)
         || redis.CreateCommand (context, "opaque.get", get, "readonly", 1, 1, 1)
         || redis.CreateCommand (context, "opaque.set", set_opaque, "write", 1, 1, 1);
}
