select count(*), max(total) from (select sum(quantity) total from 'lineitem.parquet' group by shipdate, shipmode)
