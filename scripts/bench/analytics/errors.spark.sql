select count(*), max(total) from (
  select sum(cast(f[4] as bigint)) total from (select split(value, ' ') f from 'access.log.gz') where f[3] <> '200' group by f[2])
