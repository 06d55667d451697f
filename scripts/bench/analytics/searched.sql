select sum(totalprice) from 'orders.parquet' join 'lineitem.parquet' l using (orderkey) where l.note like '%bold ideas%'
