# Added to the rules by alerts.test=true. It fires from the exporter's own series, so it proves the scrape too.
alert: OpenShiftUpgradeTest
expr: max without (instance, pod, node, prometheus_replica, version) (openshift_upgrade_exporter_build_info)
labels:
  severity: critical
annotations:
  summary: This is a test page from the upgrade exporter.
  description: The exporter is scraped, its rules are loaded, and its pages reach you. Set alerts.test=false to end the test.
