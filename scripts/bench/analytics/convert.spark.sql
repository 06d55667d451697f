insert overwrite directory 'SCRATCH/out' using parquet select * from 'groups.csv' where v1 > 1;
select count(*) from parquet.`SCRATCH/out`
