select count(*), max(total) from (
  select sum(cast(f[5] as bigint)) total
  from (select string_split(line, ' ') f from read_csv('access.log.gz', columns = {'line': 'varchar'}, header = false))
  where f[4] <> '200' group by f[3])
