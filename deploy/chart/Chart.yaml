apiVersion: v2
name: openshift-upgrade-exporter
description: Says how far an OpenShift or OKD upgrade is, whether it is stuck, and on what
type: application
version: 0.4.0
appVersion: 0.4.0
keywords: [openshift, okd, prometheus, upgrade]
