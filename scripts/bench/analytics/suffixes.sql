select max(s) from (select sum(acctbal) s from 'customer.parquet' where acctbal > 5000 group by right(name, 2))
