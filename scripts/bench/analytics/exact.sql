select max(total::double / n) from (
  select sum(quantity) + sum(price * (1 - discount)) + sum(price * (1 - discount) * (1 + tax)) total, count(*) n
  from 'decimals.parquet' where shipdate <= date '1998-09-02' group by returnflag, linestatus)
