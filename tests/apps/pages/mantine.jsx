import "@mantine/core/styles.css";
import { Badge, Button, Card, Group, MantineProvider, Pagination, SimpleGrid, Text } from "@mantine/core";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { app, products } from "./products.js";

const PER_PAGE = 12;

function ProductCard({ product }) {
  return (
    <Card shadow="sm" padding="lg" radius="md" withBorder>
      <Group justify="space-between" mt="md" mb="xs">
        <Text fw={500}>{product.name}</Text>
        {product.badge && <Badge color="pink">{product.badge}</Badge>}
      </Group>
      <Text size="sm" c="dimmed">
        {product.city}
      </Text>
      <Text size="xl">${product.price.toFixed(2)}</Text>
      <Button color="blue" fullWidth mt="md" radius="md">
        Buy now
      </Button>
    </Card>
  );
}

function Shop() {
  const [page, setPage] = useState(1);
  const shown = products.slice((page - 1) * PER_PAGE, page * PER_PAGE);
  return (
    <MantineProvider>
      <SimpleGrid cols={3}>
        {shown.map((product) => (
          <ProductCard key={product.id} product={product} />
        ))}
      </SimpleGrid>
      <Pagination total={Math.ceil(products.length / PER_PAGE)} value={page} onChange={setPage} mt="sm" />
    </MantineProvider>
  );
}

createRoot(app).render(<Shop />);
