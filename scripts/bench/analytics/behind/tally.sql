select count(*) from 'customer.parquet' where acctbal < 0
