select count(*), max(parts) from (
  select count(distinct partkey) parts from 'lineitem.parquet' where shipmode in ('AIR', 'REG AIR') group by suppkey)
