module example.com/weblog

go 1.26.0
