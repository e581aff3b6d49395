python.install_sources(
  '__init__.py', '_answers.py', '_api.py', '_clusters.py', '_components.py', '_exchange.py',
  '_job.py', '_pairs.py', '_parts.py', '_plan.py', '_records.py', '_settings.py', '_sources.py',
  subdir: 'ssjoin_cl/dask', pure: false)
