# Set your image, wikis, bucket and contact here, once.
# Then: kubectl apply --kustomize deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [cluster.yaml, monthly.yaml]
images:
  - { name: polydrift, newName: registry.example.org/polydrift, newTag: 0.1.0 }
configMapGenerator:
  - name: polydrift
    literals: ["WIKIS=de,fi", "LAKE=s3://polydrift", "CONTACT=you@example.org"]
