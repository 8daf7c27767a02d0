#include "kg-import.h"
#include "kg-profile-json.h"
#include "test-process.h"
#include "test-profiles.h"

static const char ardm_result[] =
    "name=staging group=Shop color=red separator= read_only=yes host=cache.example port=6380 "
    "timeout=30 tls=yes tls_ca_file=/etc/ca.pem ssh_host=bastion.example ssh_port=2222 "
    "ssh_username=ops ssh_auth=key ssh_key_file=/home/ops/key password=pa ss ssh-passphrase=phrase\n"
    "name=哨兵 host=10.0.0.7 port=26379 username=shop sentinel_master=mymaster "
    "password=node-secret sentinel-password=sentinel-secret\n"
    "broken: Left out. port: “63x9” is not a whole number\n";

static const char insight_result[] =
    "name=live production=yes host=live.example port=6380 username=default database=2 tls=yes "
    "tls_server_name=redis.example tls_ca_text=CA PEM tls_certificate_text=CERT PEM "
    "ssh_host=bastion.example ssh_port=22 ssh_username=ops ssh_auth=key password=live-secret "
    "tls-key=KEY PEM ssh-key=SSH KEY\n"
    "name=watched host=s1.example port=26379 username=app sentinel_master=main "
    "sentinel_username=watcher password=node-secret sentinel-password=sentinel-secret\n";

static const char tiny_result[] =
    "name=plain color=green separator=/ host=192.168.1.5 database=3 database_aliases=1 password=012345\n"
    "name=watched group=Team host=s1.example port=26379 username=app sentinel_master=main "
    "ssh_host=bastion.example ssh_port=22 ssh_username=ops ssh_auth=password proxy=socks5 "
    "proxy_host=proxy.example proxy_port=1080 password=node-secret "
    "sentinel-password=sentinel-secret ssh-password=ssh-secret\n"
    "name=socket group=Team socket_path=/run/redis.sock\n";

static const char properties_result[] =
    "name=订单 host=n1.example port=7000 seeds=n2.example:7001,[::1]:7002 tls=yes password=a=b#c\\d\n";

#define SPRING_DEV "name=shop (dev) host=192.168.150.101 port=6390 database=1 password=123321\n"

static const char *
get_sample_path (const char *name)
{
  return g_test_get_filename (G_TEST_DIST, "app", "profiles", "data", name, NULL);
}

static GString *
read_sample (const char *name)
{
  g_autofree char *contents = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (get_sample_path (name), &contents, &size, NULL));
  return g_string_new_len (contents, size);
}

/* The profiles and then the notes, one to a line; or the error. */
static char *
import_path (const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgImport) import = kg_import_read (path, &error);
  GString *text = g_string_new (error != NULL ? error->message : NULL);

  for (guint i = 0; import != NULL && i < import->profiles->len; i++)
    {
      g_autofree char *line = test_describe_profile (import->profiles->pdata[i]);

      g_string_append_printf (text, "%s\n", line);
    }
  for (guint i = 0; import != NULL && i < import->notes->len; i++)
    g_string_append_printf (text, "%s\n", (char *) import->notes->pdata[i]);
  return g_string_free (text, FALSE);
}

static char *
import_data (const char *name, const char *data, gssize size)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_file_set_contents_full (path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
  return import_path (path);
}

static void
assert_result (char *result, const char *expected)
{
  g_assert_cmpstr (result, ==, expected);
  g_free (result);
}

static void
assert_refused (char *result, const char *cause)
{
  if (strstr (result, cause) == NULL || strstr (result, "hunter2") != NULL)
    g_error ("“%s” should say “%s”, and keep secrets", result, cause);
  g_free (result);
}

static void
test_samples_as_saved (void)
{
  static const char *const samples[][2] = {
    { "ardm.json", ardm_result },
    { "redis-insight.json", insight_result },
    { "connections.yaml", tiny_result },
    { "cluster.properties", properties_result },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      g_autoptr (GString) text = read_sample (samples[i][0]);

      assert_result (import_data (samples[i][0], text->str, -1), samples[i][1]);
      g_string_replace (text, "\n", "\r\n", 0);
      g_string_prepend (text, "\xef\xbb\xbf\r\n");
      assert_result (import_data ("Renamed (1).TXT", text->str, -1), samples[i][1]);
    }
}

static void
test_wrapped_exports (void)
{
  g_autoptr (GString) json = read_sample ("ardm.json");
  g_autofree char *base64 = g_base64_encode ((guchar *) json->str, json->len);
  g_autoptr (GString) zip = read_sample ("tiny-rdm.zip");

  assert_result (import_data ("connections.ano", base64, -1), ardm_result);
  assert_result (import_data ("old.ano", "W3siaG9zdCI6ImEi\r\nLCJhdXRoIjoiYiJ9XQ==\r\n", -1),
                 "host=a password=b\n");
  assert_result (import_data ("a.zip", zip->str, zip->len), tiny_result);
  assert_refused (import_data ("a.zip", zip->str, 100), "ZIP");
}

static void
test_spring_profiles (void)
{
  assert_result (import_path (get_sample_path ("spring/application.yml")), SPRING_DEV
                 "name=shop (prod) production=yes host=s1.example port=26379 "
                 "seeds=s2.example:26380 database=1 sentinel_master=main tls=yes password=?\n"
                 "shop (prod): The file does not give the password, so it will be asked for\n");
  assert_result (import_path (get_sample_path ("spring/application-dev.yml")), SPRING_DEV);
}

static void
test_spring_forms (void)
{
  static const char *const cases[][3] = {
    { "a.yml", "spring.data.redis:\n  host: h\n  ssl:\n    bundle: shop\n",
      "name=Spring host=h tls=yes\n" },
    { "a.yml", "spring.data.redis:\n  host: h\n  ssl.bundle: ${BUNDLE}\n",
      "name=Spring host=h tls=yes\n" },
    { "a.yml", "spring.data.redis:\n  host: h\n  ssl: {bundle: shop, enabled: false}\n",
      "name=Spring host=h\n" },
    { "a.properties", "spring.redis.url=redis://u:${PW}@h:1",
      "name=Spring host=h port=1 username=u password=?\nSpring: The file does not give the password, so it will be asked for\n" },
    { "a.properties", "pw=p\nspring.redis.url=redis://:${PW}@h:1",
      "name=Spring host=h port=1 password=p\n" },
    { "a.yml", "spring.redis:\n  url: rediss://u:p@h:1/2\n  host: other\n",
      "name=Spring host=h port=1 username=u database=2 tls=yes password=p\n" },
    { "a.yml",
      "base: &b {host: h}\nSpring:\n  Redis:\n    <<: *b\n    password:\nv: @project.version@\n",
      "name=Spring host=h\n" },
    { "a.properties",
      "# \xc5\xe4\xd6\xc3\nspring.redis.host=h \nspring.redis.password=\\u5bc6\\ud83d\\ude42",
      "name=Spring host=h password=密🙂\n" },
    { "a.properties",
      "spring.redis.host=a\n#---\nspring.profiles=x,y\nspring.redis.cluster.nodes[0]=b:1\n"
      "spring.redis.cluster.nodes[1]=c:2",
      "name=Spring host=a\nname=Spring (x) host=b port=1 seeds=c:2\nname=Spring (y) host=b port=1 seeds=c:2\n" },
    { "a.properties",
      "spring.redis.host=h\u00a0\nspring.redis.port=1\u200b\nspring.redis.password=p \n",
      "name=Spring host=h port=1 password=p \nSpring: The password starts or ends with a space, which is kept\n" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_result (import_data (cases[i][0], cases[i][1], -1), cases[i][2]);
}

static void
test_refusals (void)
{
  static const char *const cases[][3] = {
    { "a.json", "", "no connections" },
    { "a.json", "{\"name\": \"package\"}", "no connections" },
    { "a.json", "[\n{\"auth\": hunter2}]", "Line 2" },
    { "a.yml", "spring:\n\tredis: hunter2", "Line 2" },
    { "a.yml", "a: &a [*a]", "levels deep" },
    { "a.yml", "spring.redis.host: ${HOST}\nspring.redis.password: hunter2", "${HOST}" },
    { "a.yml", "spring.redis.host: ${spring.redis.host}", "refers to itself" },
    { "a.yml", "spring.redis.url: redis://:hunter2@h:x", "host:port" },
    { "a.properties", "spring.redis.password=hunter2\xe9", "UTF-8" },
    { "a.properties", "spring.redis.host=h\nspring.redis.port\u00a0=1",
      "Line 2 has a non-breaking" },
    { "a.properties", "spring.redis.host=h\nspring.redis.password：hunter2", "Line 2 has" },
    { "a.yml", "spring.redis:\n  host: h\n\u00a0\u00a0port: 1", "Line 3 has" },
    { "a.yml", "spring.redis:\n  host: h\n  port: {{port}}", "garbled" },
    { "a.yml", "spring.redis:\n  host: h\n  password:\n    a: hunter2", "garbled" },
    { "a.yml", "spring.redis:\n  host:h", "garbled" },
    { "a.yml", "spring.redis:\n  host: ${HOST:h", "The host must" },
    { "a.yml", "spring.redis.sentinel.nodes: h:1", "both sentinel.master and" },
    { "a.json", "[{\"host\": \"h\", \"port\": [1]}]", "“port” is missing or not valid" },
    { "a.json", "[{\"host\": \"h\", \"sshOptions\": \"x\"}]", "sshOptions.host" },
    { "a.json", "[{\"id\": 1, \"host\": \"h\", \"environment\": \"prod\"}]", "not marked" },
    { "a.yml", "- {addr: h, proxy: {type: socks}}", "proxy.type" },
  };
  g_autofree char *deep = g_strnfill (KG_IMPORT_MAX_SIZE + 1, '[');

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (import_data (cases[i][0], cases[i][1], -1), cases[i][2]);
  assert_refused (import_data ("a.json", "\xff\xfe[\0]\0", 6), "UTF-16");
  assert_refused (import_data ("a.json", deep, -1), "10 MiB");
  assert_refused (import_data ("a.json", deep, 100000), "levels deep");
  deep[0] = '-';
  deep[1] = ' ';
  assert_refused (import_data ("a.yml", deep, 100000), "levels deep");
}

static void
test_own_export (void)
{
  g_autoptr (KgImport) import = kg_import_read (get_sample_path ("redis-insight.json"), NULL);
  g_autofree char *with_secrets = kg_profiles_to_json (import->profiles, TRUE);
  g_autofree char *without = kg_profiles_to_json (import->profiles, FALSE);
  g_autofree char *result = import_data ("a.json", without, -1);

  assert_result (import_data ("a.json", with_secrets, -1), insight_result);
  g_assert_nonnull (strstr (result, "password=? tls-key=? ssh-key=?\n"));
}

void
test_add_import_tests (void)
{
  g_test_add_func ("/import/samples-as-saved", test_samples_as_saved);
  g_test_add_func ("/import/wrapped-exports", test_wrapped_exports);
  g_test_add_func ("/import/spring-profiles", test_spring_profiles);
  g_test_add_func ("/import/spring-forms", test_spring_forms);
  g_test_add_func ("/import/refusals", test_refusals);
  g_test_add_func ("/import/own-export", test_own_export);
}
