unit_tests += {
  'linalg-large-product': files('test_large_product.c'),
  'linalg-pod': files('test_pod.c'),
}
