validate:
  test: node --test
preview:
  command: node server.js
  pages: [/, /about]
merge_policy: auto
protected_paths:
  - routes/price.js
environments:
  staging:
    health_url: http://deployer/staging/health
    version_url: http://deployer/staging/version
    url: http://deployer/staging/
    timeout_minutes: 2
  prod:
    health_url: http://deployer/prod/health
    version_url: http://deployer/prod/version
    url: http://deployer/prod/
    timeout_minutes: 2
