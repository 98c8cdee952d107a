<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>locmend</groupId>
  <artifactId>healenium-bench</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>com.epam.healenium</groupId>
      <artifactId>tree-comparing</artifactId>
      <version>0.4.14</version>
    </dependency>
  </dependencies>
</project>
