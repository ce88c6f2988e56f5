name: toy_tedm1
prime: 509
model: edwards
a: -1
d: 88
order: 67
cofactor: 8
generator:
  x: 2
  y: 238
