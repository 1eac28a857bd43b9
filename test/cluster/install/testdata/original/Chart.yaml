apiVersion: v2
name: original
description: Owns a CRD, as the chart of an original operator does.
version: 0.1.0
