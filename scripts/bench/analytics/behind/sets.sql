select sum(n) from (select count(distinct shipmode) n from 'lineitem.parquet' group by suppkey)
