# Each folder is a library whose dependency exposes its headers alone, so an include that points
# the wrong way does not compile. A folder may depend only on those before it.
subdir('codecs')
subdir('profiles')
subdir('connection')
subdir('routing')
subdir('local')
subdir('keys')
subdir('values')
subdir('monitoring')
subdir('jobs')

app_dep = declare_dependency(dependencies: [
  codecs_dep, profiles_dep, connection_dep, routing_dep, local_dep, keys_dep, values_dep,
  monitoring_dep, jobs_dep,
])
