select max(s) from (select sum(quantity) s from 'lineitem.parquet' group by returnflag)
