python.install_sources(
  '__init__.py', 'command.py', 'delta.py', 'listing.py', 'parquet.py', 'parquet_footer.py',
  'parquet_writer.py', 'reader.py', 'source.py', 'tables.py', 'text.py', 'xlsx.py',
  subdir: 'ssjoin_cl/_paths', pure: false)
